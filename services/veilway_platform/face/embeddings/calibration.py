"""The mean and the threshold, and what to tell of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from veilway_core import ProtocolError, face
from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.face.documents import Calibration, Protocol
from veilway_platform.face.embeddings.faces import Faces
from veilway_platform.face.embeddings.scores import (
    SCORES,
    SQUARED_LENGTH,
    Rates,
    Vectors,
    error_rates,
)

_BLENDS, _BLENDED = 200, 5
# No face model errs so often on faces that are rightly labelled.
_USELESS_RATE = 0.3


@dataclass(frozen=True)
class Calibrated:
    document: Calibration
    rows: NDArray[np.intp]
    """The faces that could be encoded. What follows is about them alone."""
    people: NDArray[np.intp]
    probes: dict[Protocol, Vectors]
    rates: dict[Protocol, Rates]
    warnings: list[str]

    @property
    def templates(self) -> Vectors:
        """A face's template is its probe by JL-CF."""
        return self.probes["jl-cf"]

    def accepts(self, protocol: Protocol, enrolled: int, probe: int) -> bool:
        """The decision, in the clear."""
        score = SCORES[protocol](self.templates[[enrolled]], self.probes[protocol][[probe]])
        return bool(score.item() < self.document.threshold)

    @cached_property
    def figures(self) -> dict[str, float]:
        """The error rates with no prefix are JL-CF's."""
        threshold = self.document.threshold
        return {
            "faces": len(self.rows),
            "people": len(np.unique(self.people)),
            "threshold": threshold,
            **self.rates["jl-cf"].figures(threshold),
            **{f"ot_{name}": rate for name, rate in self.rates["ot"].figures(threshold).items()},
            "average_face_accept_rate": self._average_face(),
            "unchecked_mean_accept_rate": float(np.mean((self.templates**2).sum(1) < threshold)),
        }

    def lines(self) -> list[str]:
        figures, pairs = self.figures, self.rates["ot"]
        worst = max(figures["ot_false_accept_rate"], figures["false_accept_rate"])
        return [
            f"Compared {figures['faces']:,} faces of {figures['people']:,} people: "
            f"{pairs.same_pairs:,} pairs of one person, and {pairs.other_pairs:,} of two.",
            f"The threshold {figures['threshold']:,} accepts {figures['ot_false_accept_rate']:.3%} "
            f"of impostors, and rejects {figures['ot_false_reject_rate']:.2%} of true logins. By "
            f"JL-CF, {figures['false_accept_rate']:.3%} and {figures['false_reject_rate']:.2%}.",
            f"The equal error rate is {figures['ot_equal_error_rate']:.2%}, and by JL-CF "
            f"{figures['equal_error_rate']:.2%}.",
            f"A thief with a phone and ten strangers' faces has a chance of about "
            f"{1 - (1 - worst) ** 10:.2%}.",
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
            blend = self.templates[is_in].sum(0)
            probe = np.rint(128 * blend / max(np.linalg.norm(blend), 1))
            scores = ((self.templates[~is_in] - probe) ** 2).sum(1)
            accepted, tried = (
                accepted + int((scores < self.document.threshold).sum()),
                tried + len(scores),
            )
        return accepted / tried


def calibrate(faces: Faces, false_accept_rate: float) -> Calibrated:
    """Takes the highest threshold whose rate of false accepts, in both protocols, is within the
    one given."""
    mean = faces.embeddings.mean(0)
    radius = float(np.median(np.linalg.norm(faces.embeddings - mean, axis=1)))
    if not 1e-9 <= radius <= 1e9:
        raise InputError("calibration needs faces that differ, with values of a usual size")
    rows, probes, warnings = _encode(faces, face.Model("these", mean.tolist(), radius))
    people, templates = faces.people[rows], probes["jl-cf"]
    rates = {name: error_rates(name, people, templates, probes[name]) for name in probes}
    threshold = min(one.highest_threshold(false_accept_rate) for one in rates.values())
    if threshold < 1:
        raise InputError("too many different people have the very same embedding")
    warnings += _doubts(rates["jl-cf"], threshold, false_accept_rate)
    document = Calibration(mean=mean.tolist(), radius=radius, threshold=threshold)
    return Calibrated(document, rows, people, probes, rates, warnings)


def _doubts(rates: Rates, threshold: int, false_accept_rate: float) -> Iterator[str]:
    if rates.other_pairs * false_accept_rate < 10:
        yield (
            f"{rates.other_pairs:,} pairs of different people are too few to show a rate of "
            f"{false_accept_rate:g}, and the true one may be far higher: add people."
        )
    if np.maximum(rates.false_accepts, rates.false_rejects).min() > _USELESS_RATE:
        yield (
            "one person's faces are hardly more alike than two people's. Check who each face was "
            "taken to be: in a table, --person-column sets that."
        )
    if threshold >= 2 * SQUARED_LENGTH:
        yield (
            f"a threshold from {2 * SQUARED_LENGTH:,} up lets half of all strangers in, and a "
            f"login by OT takes it as {2 * SQUARED_LENGTH - 1:,}."
        )


def _encode(
    faces: Faces, model: face.Model
) -> tuple[NDArray[np.intp], dict[Protocol, Vectors], list[str]]:
    """Each face as a probe of each protocol."""
    rows, refused = [], []
    by_ot, by_jl_cf = np.empty((2, *faces.embeddings.shape), np.float32)
    for row, embedding in enumerate(faces.embeddings):
        try:
            values = embedding.tolist()
            by_ot[row], by_jl_cf[row] = model.encode_probe(values), model.encode(values)
            rows.append(row)
        except ProtocolError:
            refused.append(faces.sources[row])
    warning = f"left out {some(refused)}, which the SDK would refuse as unlike the other faces."
    probes: dict[Protocol, Vectors] = {"ot": by_ot[rows], "jl-cf": by_jl_cf[rows]}
    return np.array(rows, np.intp), probes, [warning] if refused else []
