"""How far fixes are from the truth."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from veilway_core import locate

from veilway_platform.locate.documents import RadioMap, Units
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import to_metres
from veilway_platform.locate.surveys.mapping import Mapped
from veilway_platform.locate.surveys.scans import Scans

_HELD_OUT_SCANS = 1_000


@dataclass(frozen=True)
class Accuracy:
    """Errors are horizontal. A figure is None where there is nothing to compare."""

    scans: int
    refused: int
    mean_error_m: float | None
    median_error_m: float | None
    p95_error_m: float | None
    floor_hit_rate: float | None
    building_hit_rate: float | None

    def __str__(self) -> str:
        if self.mean_error_m is None:
            return "unknown, since no scan could be located"
        parts = [
            f"{self.mean_error_m:.2f} m on average "
            f"(median {self.median_error_m:.2f} m, 95% within {self.p95_error_m:.2f} m)"
        ]
        rates = (self.floor_hit_rate, "floor"), (self.building_hit_rate, "building")
        parts += [f"right {what} {rate:.1%}" for rate, what in rates if rate is not None]
        return ", ".join(parts)


def measure(truths: Sequence[Place], fixes: Sequence[Place | None], units: Units) -> Accuracy:
    pairs = [(truth, fix) for truth, fix in zip(truths, fixes, strict=True) if fix]
    errors = sorted(math.hypot(*to_metres(fix, truth, units)) for truth, fix in pairs)

    def hit_rate(field: str) -> float | None:
        labels = [(getattr(truth, field), getattr(fix, field)) for truth, fix in pairs]
        hits = [
            str(true).casefold() == str(found).casefold()
            for true, found in labels
            if true and found
        ]
        return statistics.fmean(hits) if hits else None

    return Accuracy(
        scans=len(fixes),
        refused=len(fixes) - len(pairs),
        mean_error_m=statistics.fmean(errors) if errors else None,
        median_error_m=statistics.median(errors) if errors else None,
        p95_error_m=errors[math.ceil(0.95 * len(errors)) - 1] if errors else None,
        floor_hit_rate=hit_rate("floor"),
        building_hit_rate=hit_rate("building"),
    )


def locate_plain(
    radio_map: locate.RadioMap, scans: Scans, index: int, without: int | None = None
) -> Place | None:
    """The fix that a phone would get, computed in the clear."""
    found = radio_map.locate_plain(list(scans.scan(index).items()), without)
    return Place(*found) if found else None


def evaluate(document: RadioMap, scans: Scans) -> Accuracy:
    """Locates scans from known places on a map."""
    radio_map = document.compile()
    fixes = [locate_plain(radio_map, scans, index) for index in range(len(scans.places))]
    return measure(scans.places, fixes, document.units)


def expected(survey: Scans, mapped: Mapped) -> Accuracy:
    """Locates survey scans, each on the map without its own reference point."""
    heard = [index for index, readings in enumerate(survey.readings) if readings]
    # Chosen by place, so that the order of the survey's rows changes nothing.
    heard.sort(key=lambda index: survey.places[index][:2])
    sample = heard[:: len(heard) // _HELD_OUT_SCANS + 1]
    fixes = [
        locate_plain(mapped.compiled, survey, index, mapped.rows.get(index)) for index in sample
    ]
    return measure([survey.places[index] for index in sample], fixes, mapped.document.units)
