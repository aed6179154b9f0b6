"""Plaintext kNN on dense arrays."""

from collections.abc import Iterable

import numpy as np
import veilway
from numpy.typing import NDArray

NOT_HEARD = 100

Floats = NDArray[np.float64]


def powers(dbm: Floats) -> Floats:
    return np.where(dbm == NOT_HEARD, 0, np.clip((dbm + 105) / 75, 0, 1) ** 1.5)


def quantise(vectors: Floats) -> NDArray[np.int64]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-300) * 30
    encoded = np.minimum(np.round(scaled), 15).astype(np.int64)
    assert (encoded**2).sum(axis=-1).max() <= 2047
    return encoded


class Reference:
    """`places` has a row of numbers per scan: x, y, floor and perhaps building."""

    def __init__(self, names: Iterable[str], dbm: Floats, places: Floats, k: int = 3) -> None:
        self.names, self.k = list(names), k
        heard = powers(dbm).any(axis=1)
        self.places, point = np.unique(places[heard], axis=0, return_inverse=True)
        strengths = powers(dbm[heard])
        means = [strengths[point == row].mean(axis=0) for row in range(len(self.places))]
        self.strengths = np.array(means)
        self.map = quantise(self.strengths)

    def neighbours(self, dbm: Floats) -> tuple[int, ...]:
        distances = ((self.map - quantise(powers(dbm))) ** 2).sum(axis=1)
        return tuple(np.argsort(distances, kind="stable")[: self.k].tolist())

    def scan(self, dbm: Floats) -> dict[str, float]:
        return {self.names[column]: dbm[column] for column in np.flatnonzero(dbm != NOT_HEARD)}

    def check(self, fix: veilway.Fix, dbm: Floats) -> None:
        """Raises `AssertionError` unless the fix is the one that this scan gives in the clear."""
        neighbours = self.neighbours(dbm)
        assert fix.neighbours == neighbours, (fix.neighbours, neighbours)
        near = self.places[list(fix.neighbours)]
        assert np.allclose([fix.x, fix.y], near[:, :2].mean(axis=0), rtol=1e-12)
        for found, votes in zip([fix.floor, fix.building], near[:, 2:].T.tolist(), strict=False):
            assert found == next((v for v in votes if 2 * votes.count(v) > len(votes)), votes[0])

    def document(self) -> dict[str, object]:
        """The body of `PUT /v1/venues/{venue}`."""
        points = [
            {
                "x": place[0],
                "y": place[1],
                "floor": f"{place[2]:g}",
                "columns": np.flatnonzero(row).tolist(),
                "values": row[row > 0].tolist(),
            }
            for place, row in zip(self.places.tolist(), self.map, strict=True)
        ]
        return {"access_points": self.names, "reference_points": points, "neighbours": self.k}


class RandomVenue(Reference):
    def __init__(
        self,
        seed: int = 0,
        points: int = 24,
        access_points: int = 12,
        k: int = 3,
        heard: float = 0.5,
    ) -> None:
        self._rng, self._heard = np.random.default_rng(seed), heard
        self._columns = access_points
        names = [
            f"a4:2b:b0:0c:{column // 256:02x}:{column % 256:02x}" for column in range(access_points)
        ]
        places = np.c_[self._rng.uniform(1000, 2000, (points, 2)), self._rng.integers(0, 3, points)]
        super().__init__(names, np.array([self.listen() for _ in range(points)]), places, k)

    def listen(self) -> Floats:
        dbm = self._rng.integers(-80, -55, self._columns).astype(float)
        silent = self._rng.permutation(self._columns)[max(1, round(self._heard * self._columns)) :]
        dbm[silent] = NOT_HEARD
        return dbm

    def locate(self, venue: veilway.Venue) -> veilway.Fix:
        """A new scan's fix, checked."""
        dbm = self.listen()
        fix = venue.locate(self.scan(dbm))
        self.check(fix, dbm)
        return fix
