"""Where zones and plans lie, when their files do not say."""

import statistics

import numpy as np
from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.locate.documents import Bounds, ControlPoint, Floor
from veilway_platform.locate.site.frames import Array, fit_frame
from veilway_platform.locate.site.surveyed import SurveyedFloor
from veilway_platform.locate.site.zones import Zone, require_degrees

# A zone is never 5 cm across, and never the 5 km of this many degrees.
_DEGREES_ACROSS = 0.05
FAR_METRES = 1_000
_NEAR_METRES = 10


def seem_on_earth(zones: list[Zone], surveyed: SurveyedFloor) -> bool:
    """By their size, as a small floor's metres are also valid degrees."""
    if surveyed.units == "degrees" or not zones:
        return True
    return statistics.median(map(_size, zones)) < _DEGREES_ACROSS


def check_place(
    zones: list[Zone], floor: Floor, surveyed: SurveyedFloor, *, on_earth: bool
) -> list[str]:
    """Refuses zones that are all far from the survey. Returns warnings for lesser doubts."""
    if not zones:
        return []
    on_earth = on_earth or surveyed.units == "degrees"
    if on_earth and surveyed.units == "metres" and not floor.control_points:
        raise InputError(
            "the zones are in longitude and latitude, and the survey is in metres: "
            "give --control-points to tie the two together"
        )
    points = _points(zones)

    def gap(points: Array) -> float:
        return surveyed.metres_to(points, floor, on_earth=on_earth)

    metres = gap(points)
    if on_earth and metres > FAR_METRES >= gap(points[:, ::-1]):
        raise InputError("longitude and latitude seem to be swapped: GeoJSON has longitude first")
    if on_earth:
        require_degrees(zones)
    if metres > FAR_METRES:
        advice = (
            "check the file, and any control points"
            if on_earth
            else "export them in the survey's frame, or in degrees on WGS 84 (EPSG:4326)"
        )
        raise InputError(
            f"the zones are over {FAR_METRES:,} m from the survey, as {zones[0].title} is at "
            f"{points[0].tolist()}: {advice}"
        )
    if metres > _NEAR_METRES:
        return [f"the zones lie {metres:,.0f} m outside the survey, so no fix reaches them."]
    # Each gap takes a fit of the control points, which is too slow for thousands of zones.
    strays = [zone.title for zone in _outermost(zones) if gap(_points([zone])) > FAR_METRES]
    return [f"these are over {FAR_METRES:,} m from the survey: {some(strays)}."] if strays else []


def box_of(points: list[ControlPoint]) -> Bounds | None:
    """The bounds of a picture that is not a mirror image. None if the box has no area."""
    xs, ys = [point.x for point in points], [point.y for point in points]
    if len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    bottom, top = sorted((min(ys), max(ys)), reverse=fit_frame(points).is_mirrored)
    return Bounds(left=min(xs), bottom=bottom, right=max(xs), top=top)


def _points(zones: list[Zone]) -> Array:
    return np.array([point for zone in zones for point in zone.points()])


def _size(zone: Zone) -> float:
    """The longer side of its box, which may lie across the antimeridian."""
    xs, ys = _points([zone]).T
    return float(max(np.ptp((xs - xs[0] + 180) % 360), np.ptp(ys)))


def _outermost(zones: list[Zone], count: int = 50) -> list[Zone]:
    """Those farthest from the middle one, in their own order."""
    corners = np.array([next(zone.points()) for zone in zones])
    distances = np.linalg.norm(corners - np.median(corners, axis=0), axis=1)
    return [zones[index] for index in sorted(np.argsort(distances)[-count:])]
