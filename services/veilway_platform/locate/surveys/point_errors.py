"""The error to expect around each reference point, which shows where to survey again."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import distance, to_metres

# One scan's error is mostly chance.
NEAREST_SCANS = 8

# A scan from farther away says little of a point.
REACH_METRES = 20


def point_errors(
    radio_map: RadioMap, truths: Sequence[Place], fixes: Sequence[Place | None]
) -> list[float | None]:
    """For each point, the mean error of the nearest scans on its floor. None if none is near."""
    units, points = radio_map.units, radio_map.reference_points
    origin = Place(points[0].x, points[0].y)
    located = defaultdict(list)
    for truth, fix in zip(truths, fixes, strict=True):
        if fix:
            scan = (*to_metres(truth, origin, units), distance(fix, truth, units))
            located[truth.floor, truth.building].append(scan)
    floors = {floor: np.array(scans).T for floor, scans in located.items()}

    def error_at(place: Place) -> float | None:
        if (scans := floors.get((place.floor, place.building))) is None:
            return None
        (easts, norths, errors), (east, north) = scans, to_metres(place, origin, units)
        gaps = np.hypot(easts - east, norths - north)
        near = np.flatnonzero(gaps <= REACH_METRES)
        nearest = near[np.argsort(gaps[near], kind="stable")[:NEAREST_SCANS]]
        return round(float(errors[nearest].mean()), 1) if len(nearest) else None

    return [error_at(Place(point.x, point.y, point.floor, point.building)) for point in points]
