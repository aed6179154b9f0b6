"""Each protocol's score in the clear, and the error rates that it gives over all pairs of faces.

A face is accepted if its score is under the threshold. Every sum here is an integer under 2^24, so
single precision is exact.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from veilway_files import InputError

from veilway_platform.face.documents import Protocol

Vectors = NDArray[np.float32]

SQUARED_LENGTH = 128**2

# No threshold accepts a score from here up.
_SCORES = 1 << 16
_BLOCK = 256


def _distances(templates: Vectors, probes: Vectors) -> Vectors:
    lengths = (templates**2).sum(1)[:, None] + (probes**2).sum(1)
    distances: Vectors = lengths - 2 * templates @ probes.T
    return distances


def _shortfalls(templates: Vectors, probes: Vectors) -> Vectors:
    """What the distance would be at full lengths, less one, as a tie is accepted."""
    products = np.minimum(templates, 127) @ probes.T
    return np.where(products > 0, np.maximum(2 * (SQUARED_LENGTH - products) - 1, 0), _SCORES)


SCORES: dict[Protocol, Callable[[Vectors, Vectors], Vectors]] = {
    "ot": _shortfalls,
    "jl-cf": _distances,
}
"""A row for each template, and a column for each probe."""


@dataclass(frozen=True)
class Rates:
    same_pairs: int
    other_pairs: int
    false_accepts: NDArray[np.float64]
    """By threshold."""
    false_rejects: NDArray[np.float64]

    def highest_threshold(self, false_accept_rate: float) -> int:
        return int(np.searchsorted(self.false_accepts, false_accept_rate, side="right")) - 1

    def figures(self, threshold: int) -> dict[str, float]:
        equal = int(np.abs(self.false_accepts - self.false_rejects).argmin())
        return {
            "false_accept_rate": float(self.false_accepts[threshold]),
            "false_reject_rate": float(self.false_rejects[threshold]),
            "equal_error_rate": float(self.false_accepts[equal] + self.false_rejects[equal]) / 2,
        }


def error_rates(
    protocol: Protocol, people: NDArray[np.intp], templates: Vectors, probes: Vectors
) -> Rates:
    """Of each pair, the earlier face is the template."""
    counts = np.zeros((2, _SCORES + 1), np.int64)
    for start in range(0, len(templates), _BLOCK):
        block = slice(start, start + _BLOCK)
        scores = SCORES[protocol](templates[block], probes[start:])
        bins = np.minimum(scores, _SCORES).astype(np.intp)
        bins += (people[block, None] != people[start:]) * (_SCORES + 1)
        is_later = np.triu(np.ones(bins.shape, bool), 1)
        counts += np.bincount(bins[is_later], minlength=counts.size).reshape(counts.shape)
    same, other = counts
    if not (same.sum() and other.sum()):
        raise InputError("calibration needs two people or more, and two faces of one of them")
    return Rates(int(same.sum()), int(other.sum()), _under(other), 1 - _under(same))


def _under(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each threshold, the share of scores that are under it."""
    shares: NDArray[np.float64] = (counts.cumsum() - counts)[:_SCORES] / counts.sum()
    return shares
