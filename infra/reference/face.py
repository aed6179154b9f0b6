"""Faces, and the decision on them in the clear."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An encoded face has this length, and a probe's squared length must be within 4% of its square.
_LENGTH = 128
_SQUARED_LENGTHS = range(15_729, 17_040)


class FaceReference:
    """A face is named by its row in `embeddings`."""

    def __init__(self, embeddings: ArrayLike, threshold: int = 18_000) -> None:
        self.embeddings: NDArray[np.float64] = np.asarray(embeddings)
        self.threshold = threshold
        self.mean: NDArray[np.float64] = self.embeddings.mean(axis=0)

    @classmethod
    def random(cls, values: int = 128, seed: int = 0) -> Self:
        """Rows 0 to 2 are one person, and every other row is someone else."""
        rng = np.random.default_rng(seed)
        embeddings = rng.normal(0.1, 0.05, (40, values))
        embeddings[:3] = embeddings[0] + rng.normal(0, 0.015, (3, values))
        return cls(embeddings)

    def document(self) -> dict[str, object]:
        """The body of `PUT /v1/face/calibrations/{model}`."""
        radius = np.median(np.linalg.norm(self.embeddings - self.mean, axis=1))
        return {"mean": self.mean.tolist(), "radius": radius, "threshold": self.threshold}

    def encode(self, row: int) -> NDArray[np.int64]:
        centred = self.embeddings[row] - self.mean
        scaled: NDArray[np.float64] = centred / np.linalg.norm(centred) * _LENGTH
        return np.rint(scaled).astype(np.int64)

    def score(self, enrolled: int, probe: int) -> int:
        return int(((self.encode(enrolled) - self.encode(probe)) ** 2).sum())

    def accepts(self, enrolled: int, probe: int) -> bool:
        squared_length = int((self.encode(probe) ** 2).sum())
        return self.score(enrolled, probe) < self.threshold and squared_length in _SQUARED_LENGTHS
