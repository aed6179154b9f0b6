"""The mean and the threshold, and the error rates that they give over all pairs of faces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from veilway_core import ProtocolError, face
from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.face.documents import Calibration
from veilway_platform.face.embeddings.faces import Faces

# The circuit accepts no score from here up.
_SCORES = 1 << 16
_BLOCK = 256
_BLENDS, _BLENDED = 200, 5
# No face model errs so often on faces that are rightly labelled.
_USELESS_RATE = 0.3

Rates = NDArray[np.float64]


@dataclass(frozen=True)
class Calibrated:
    document: Calibration
    rows: NDArray[np.intp]
    """The faces that could be encoded. What follows is about them alone."""
    people: NDArray[np.intp]
    vectors: NDArray[np.float32]
    same_pairs: int
    other_pairs: int
    false_accepts: Rates
    """By threshold."""
    false_rejects: Rates
    warnings: list[str]

    def accepts(self, enrolled: int, probe: int) -> bool:
        """The decision, in the clear."""
        difference = self.vectors[enrolled] - self.vectors[probe]
        return bool(difference @ difference < self.document.threshold)

    @cached_property
    def figures(self) -> dict[str, float]:
        threshold = self.document.threshold
        equal = int(np.abs(self.false_accepts - self.false_rejects).argmin())
        return {
            "faces": len(self.rows),
            "people": len(np.unique(self.people)),
            "threshold": threshold,
            "false_accept_rate": float(self.false_accepts[threshold]),
            "false_reject_rate": float(self.false_rejects[threshold]),
            "equal_error_rate": float(self.false_accepts[equal] + self.false_rejects[equal]) / 2,
            "average_face_accept_rate": self._average_face(),
            "unchecked_mean_accept_rate": float(np.mean((self.vectors**2).sum(1) < threshold)),
        }

    def lines(self) -> list[str]:
        figures = self.figures
        return [
            f"Compared {figures['faces']:,} faces of {figures['people']:,} people: "
            f"{self.same_pairs:,} pairs of one person, and {self.other_pairs:,} of two.",
            f"The threshold {figures['threshold']:,} accepts {figures['false_accept_rate']:.3%} of "
            f"impostors, and rejects {figures['false_reject_rate']:.2%} of true logins.",
            f"The equal error rate is {figures['equal_error_rate']:.2%}.",
            f"A thief with a phone and ten strangers' faces has a chance of about "
            f"{1 - (1 - figures['false_accept_rate']) ** 10:.2%}.",
            f"The average of a few other people's faces, at full length, opens "
            f"{figures['average_face_accept_rate']:.3%} of templates. The mean itself would open "
            f"{figures['unchecked_mean_accept_rate']:.0%}, and is stopped by the norm check.",
        ]

    def _average_face(self) -> float:
        """Blends of a few people. That of all others would point away from the victim, as the
        faces are centred on a mean that includes them."""
        rng, everyone = np.random.default_rng(0), np.unique(self.people)
        accepted = tried = 0
        for _ in range(_BLENDS):
            size = min(_BLENDED, len(everyone) // 2)
            is_in = np.isin(self.people, rng.choice(everyone, size, replace=False))
            blend = self.vectors[is_in].sum(0)
            probe = np.rint(128 * blend / max(np.linalg.norm(blend), 1))
            scores = ((self.vectors[~is_in] - probe) ** 2).sum(1)
            accepted, tried = (
                accepted + int((scores < self.document.threshold).sum()),
                tried + len(scores),
            )
        return accepted / tried


def calibrate(faces: Faces, false_accept_rate: float) -> Calibrated:
    """Takes the highest threshold whose rate of false accepts is within the one given."""
    mean = faces.embeddings.mean(0)
    radius = float(np.median(np.linalg.norm(faces.embeddings - mean, axis=1)))
    if not 1e-9 <= radius <= 1e9:
        raise InputError("calibration needs faces that differ, with values of a usual size")
    rows, vectors, warnings = _encode(faces, face.Model("these", mean.tolist(), radius))
    people = faces.people[rows]
    same, other = _histograms(people, vectors)
    if not (same.sum() and other.sum()):
        raise InputError("calibration needs two people or more, and two faces of one of them")

    false_accepts, false_rejects = _under(other), 1 - _under(same)
    threshold = int(np.searchsorted(false_accepts, false_accept_rate, side="right")) - 1
    if threshold < 1:
        raise InputError("too many different people have the very same embedding")
    if other.sum() * false_accept_rate < 10:
        warnings.append(
            f"{other.sum():,} pairs of different people are too few to show a rate of "
            f"{false_accept_rate:g}, and the true one may be far higher: add people."
        )
    if np.maximum(false_accepts, false_rejects).min() > _USELESS_RATE:
        warnings.append(
            "one person's faces are hardly more alike than two people's. Check who each face was "
            "taken to be: in a table, --person-column sets that."
        )
    document = Calibration(mean=mean.tolist(), radius=radius, threshold=threshold)
    counts = int(same.sum()), int(other.sum())
    return Calibrated(
        document, rows, people, vectors, *counts, false_accepts, false_rejects, warnings
    )


def _encode(
    faces: Faces, model: face.Model
) -> tuple[NDArray[np.intp], NDArray[np.float32], list[str]]:
    rows, refused = [], []
    vectors = np.empty(faces.embeddings.shape, np.float32)
    for row, embedding in enumerate(faces.embeddings):
        try:
            vectors[row] = model.encode(embedding.tolist())
            rows.append(row)
        except ProtocolError:
            refused.append(faces.sources[row])
    warning = f"left out {some(refused)}, which the SDK would refuse as unlike the other faces."
    return np.array(rows, np.intp), vectors[rows], [warning] if refused else []


def _histograms(people: NDArray[np.intp], vectors: NDArray[np.float32]) -> NDArray[np.int64]:
    """The counts of each score, for pairs of one person and for pairs of two.

    Every sum here is an integer under 2^24, so single precision is exact.
    """
    norms, counts = (vectors**2).sum(1), np.zeros((2, _SCORES + 1), np.int64)
    for start in range(0, len(vectors), _BLOCK):
        block = slice(start, start + _BLOCK)
        scores = norms[block, None] + norms[start:] - 2 * vectors[block] @ vectors[start:].T
        bins = np.minimum(scores, _SCORES).astype(np.intp)
        bins += (people[block, None] != people[start:]) * (_SCORES + 1)
        is_later = np.triu(np.ones(bins.shape, bool), 1)
        counts += np.bincount(bins[is_later], minlength=counts.size).reshape(counts.shape)
    return counts


def _under(counts: NDArray[np.int64]) -> Rates:
    """For each threshold, the share of scores that are under it."""
    shares: Rates = (counts.cumsum() - counts)[:_SCORES] / counts.sum()
    return shares
