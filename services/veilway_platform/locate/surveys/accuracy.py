"""How far fixes are from the truth."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from veilway_core import locate

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import distance
from veilway_platform.locate.surveys.scans import Scans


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
    errors = sorted(distance(fix, truth, units) for truth, fix in pairs)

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


def listen(radio_map: locate.RadioMap, scans: Scans, limit: int | None = None) -> locate.Signals:
    """What a phone would make of each scan, or of the first few."""
    indices = range(len(scans.readings))[:limit]
    return radio_map.listen(list(scans.scan(index).items()) for index in indices)


def locate_plain(
    protocol: locate.RadioMap | locate.TiledMap, scans: locate.Signals
) -> list[Place | None]:
    """The fixes that a phone would get, computed in the clear. With tiles, noise is simulated."""
    return [Place(*found[0]) if found else None for found in protocol.locate_plain(scans)]


def locate_by_directory(tiled_map: locate.TiledMap, scans: locate.Signals) -> list[Place | None]:
    """What anyone who has the directory can tell, with no fix."""
    return [Place(*found) if found else None for found in tiled_map.locate_by_directory(scans)]
