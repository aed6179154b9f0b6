"""Faces, and the decision on them in the clear."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An encoded face has this length. A JL-CF probe's squared length must be within 4% of its square.
_LENGTH = 128
_SQUARED_LENGTHS = range(15_729, 17_040)

Protocol = Literal["ot", "jl-cf"]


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

    def encode(self, row: int, length: float = _LENGTH) -> NDArray[np.int64]:
        centred = self.embeddings[row] - self.mean
        scaled: NDArray[np.float64] = centred / np.linalg.norm(centred) * length
        return np.rint(scaled).astype(np.int64)

    def ot_probe(self, row: int) -> NDArray[np.int64]:
        probes = (self.encode(row, length).clip(-128, 127) for length in np.arange(128, 0, -0.25))
        return next(probe for probe in probes if probe @ probe <= _LENGTH**2)

    def least_threshold(self, enrolled: int, probe: int, protocol: Protocol = "ot") -> float:
        """The lowest that accepts the probe, which is infinite if none does."""
        template = self.encode(enrolled)
        if protocol == "ot":
            product = int(self.ot_probe(probe) @ template.clip(-128, 127))
            return 2 * (_LENGTH**2 - product) if product > 0 else np.inf
        vector = self.encode(probe)
        distance = int(((template - vector) ** 2).sum())
        return distance + 1 if int(vector @ vector) in _SQUARED_LENGTHS else np.inf

    def accepts(self, enrolled: int, probe: int, protocol: Protocol = "ot") -> bool:
        return self.least_threshold(enrolled, probe, protocol) <= self.threshold
