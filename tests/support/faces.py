"""Faces, and the decision on them in the clear, sharing no code with the product."""

import numpy as np


class FaceReference:
    def __init__(self, embeddings, threshold=18_000):
        self.embeddings, self.threshold = np.asarray(embeddings), threshold
        self.mean = self.embeddings.mean(axis=0)

    @classmethod
    def random(cls, values=128, seed=0):
        """Rows 0 to 2 are one person, and every other row is someone else."""
        rng = np.random.default_rng(seed)
        embeddings = rng.normal(0.1, 0.05, (40, values))
        embeddings[:3] = embeddings[0] + rng.normal(0, 0.015, (3, values))
        return cls(embeddings)

    def document(self):
        radius = np.median(np.linalg.norm(self.embeddings - self.mean, axis=1))
        return {"mean": self.mean.tolist(), "radius": radius, "threshold": self.threshold}

    def encode(self, row):
        centred = self.embeddings[row] - self.mean
        return np.rint(centred / np.linalg.norm(centred) * 128).astype(int)

    def score(self, enrolled, probe):
        return int(((self.encode(enrolled) - self.encode(probe)) ** 2).sum())

    def accepts(self, enrolled, probe):
        norm = (self.encode(probe) ** 2).sum()
        return self.score(enrolled, probe) < self.threshold and 15_729 <= norm <= 17_039
