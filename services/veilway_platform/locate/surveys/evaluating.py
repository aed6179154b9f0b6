"""Locates scans from known places on a venue's map, in the clear."""

import statistics
from dataclasses import dataclass

from veilway_core import locate

from veilway_platform.locate.documents import RadioMap, Radius
from veilway_platform.locate.surveys.accuracy import Accuracy, listen, measure
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.radius import outcomes, radius_of
from veilway_platform.locate.surveys.scans import Scans


@dataclass(frozen=True)
class Evaluation:
    fixes: list[Place | None]
    accuracy: Accuracy
    mean_radius_m: float | None
    radius_coverage: float | None
    """The share of fixes whose radius holds the truth."""


def evaluate(document: RadioMap, radius: Radius | None, scans: Scans) -> Evaluation:
    """By the map's tiles, if it has any."""
    radio_map = document.compile()
    protocol = locate.TiledMap(radio_map, document.tiles.compile()) if document.tiles else radio_map
    found = outcomes(radio_map, protocol, listen(radio_map, scans), scans.places, document.units)
    fixes = [one.fix if one else None for one in found]
    accuracy = measure(scans.places, fixes, document.units)
    pairs = [(one.error, radius_of(radius, one)) for one in found if one and radius]
    if not pairs:
        return Evaluation(fixes, accuracy, None, None)
    mean_radius = statistics.fmean(metres for _, metres in pairs)
    coverage = statistics.fmean(error <= metres for error, metres in pairs)
    return Evaluation(fixes, accuracy, mean_radius, coverage)
