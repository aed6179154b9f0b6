"""Metres and degrees."""

import math
import re
import statistics
from collections.abc import Sequence

from veilway_files import InputError

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.cells import Place

_METRES_PER_DEGREE = 6_371_008.8 * math.pi / 180

# Surveyed places are metres apart: never 5 mm, and never the 550 m of this many degrees.
_DEGREE_SPACING = 0.005

_BRACKETED = re.compile(r"[(\[]\s*(\w+|°)\s*[)\]]")
_STATED = {
    "metres": "m metre metres meter meters",
    "degrees": "° deg degree degrees",
    "other": "mm cm dm km ft foot feet in inch inches yd px pixel pixels",
}


def tell_units(places: Sequence[Place], given: Units | None) -> Units:
    """By the values. Column names mislead: some surveys keep metres under LONGITUDE."""
    points = sorted({(place.x, place.y) for place in places})
    on_earth = all(abs(x) <= 180 and abs(y) <= 90 for x, y in points)
    if given == "metres" or (given is None and not _is_dense(points)):
        return "metres"
    if not on_earth:
        raise InputError(
            "the positions seem to be degrees, but x is no longitude or y no latitude: "
            "choose the columns with --x-column and --y-column, or give --units metres"
        )
    return "degrees"


def check_units(axes: Sequence[str], told: Units) -> None:
    """Against any unit in the names of the columns of x and y."""
    for name in axes:
        unit = match[1].lower() if (match := _BRACKETED.search(name)) else None
        stated = next((kind for kind, words in _STATED.items() if unit in words.split()), told)
        if stated == "other":
            raise InputError(
                f"the column {name[:40]!r} is in neither metres nor degrees: convert it, or give "
                "--units metres to have errors and grids in its unit"
            )
        if stated != told:
            raise InputError(
                f"the column {name[:40]!r} names {stated}, and its values seem to be {told}: "
                "say which with --units"
            )


def to_metres(place: Place, origin: Place, units: Units) -> tuple[float, float]:
    """East and north of `origin`. Over a venue, the Earth is flat enough."""
    east, north = place.x - origin.x, place.y - origin.y
    if units == "metres":
        return east, north
    return east * _METRES_PER_DEGREE * math.cos(math.radians(origin.y)), north * _METRES_PER_DEGREE


def square_of(place: Place, origin: Place, units: Units, side: float) -> tuple[object, ...]:
    """Which square of `side` metres it is in, and on which floor."""
    east, north = to_metres(place, origin, units)
    return math.floor(east / side), math.floor(north / side), place.floor, place.building


def distance(place: Place, other: Place, units: Units) -> float:
    """In metres, whatever their floors."""
    return math.hypot(*to_metres(place, other, units))


def _is_dense(points: list[tuple[float, float]]) -> bool:
    if len(points) < 2:
        return False
    sample = points[:: len(points) // 15 + 1]
    gaps = (min(math.dist(point, other) for other in points if other != point) for point in sample)
    return statistics.median(gaps) < _DEGREE_SPACING
