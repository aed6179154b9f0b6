"""A floor as the shapes of an SVG, whose whole numbers keep the page small."""

import math
import statistics
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from veilway_platform.locate.documents import Bounds, Floor, RadioMap, Units
from veilway_platform.locate.site.frames import Array, fit_frame, to_survey
from veilway_platform.locate.site.zones import Zone, parse_zones
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import to_metres

ERROR_BANDS_M = (3, 5, 8, 12, 20)
"""Where one colour gives way to the next."""

_LONGER_SIDE = 20_000
_MARGIN_METRES = 3
_REACH, _SMALLEST_REACH_METRES = 0.4, 1.8
"""As a share of the usual spacing. The plan then shows between the points."""
_SPACING_SAMPLE = 200

# One stray point can make a floor kilometres wide, and the others must still show.
_SMALLEST_REACH = 40

# A browser draws only the shapes that are in view, so the marks are cut into this many columns
# and rows of shapes.
_PATCHES_A_SIDE = 16

# With more zones than this, a name shows only under the pointer.
_MAX_LABELS = 500
_LARGEST_LETTER_METRES = 1.6


@dataclass(frozen=True)
class Canvas:
    """A place in the survey's frame is drawn at its offset from `origin`, times `scale`."""

    origin: tuple[float, float]
    scale: tuple[float, float]
    size: tuple[int, int]
    metre: float

    def draw(self, places: Array) -> list[list[int]]:
        drawn: list[list[int]] = np.rint((places - self.origin) * self.scale).astype(int).tolist()
        return drawn


class Label(NamedTuple):
    x: int
    y: int
    size: int


class DrawnZone(NamedTuple):
    name: str
    path: str
    label: Label | None


class Patch(NamedTuple):
    band: int | None
    """Of the expected error, if that is known."""
    path: str


@dataclass(frozen=True)
class Drawing:
    canvas: Canvas
    bounds: Bounds
    """The plan's edges, or else the drawing's."""
    plan_corners: list[list[int]]
    """The top left and the bottom right of `bounds`."""
    patches: list[Patch]
    reach: int
    """The radius of the ground that a reference point is drawn to cover."""
    mean_error_m: float | None
    zones: list[DrawnZone]


class _Outline(NamedTuple):
    name: str
    rings: list[Array]


def draw_floor(radio_map: RadioMap, errors: Sequence[float | None], floor: Floor) -> Drawing | None:
    """`errors` has one for each of the map's points, or is ignored. None if there is no point."""
    points = radio_map.reference_points
    if len(errors) != len(points):
        errors = [None] * len(points)
    own = [
        ((point.x, point.y), error)
        for point, error in zip(points, errors, strict=True)
        if (point.floor, point.building) == (floor.floor, floor.building)
    ]
    if not own:
        return None
    places, errors = np.array([place for place, _ in own]), [error for _, error in own]
    outlines = _outlines(floor, radio_map.units)
    canvas = _canvas(places, outlines, floor, radio_map.units)
    bounds = floor.plan.bounds if floor.plan else _edges(canvas)
    known = [error for error in errors if error is not None]
    drawn = canvas.draw(places)
    reach = max(_REACH * _spacing(np.array(drawn)), _SMALLEST_REACH_METRES * canvas.metre)
    return Drawing(
        canvas=canvas,
        bounds=bounds,
        plan_corners=canvas.draw(_corners(bounds)),
        patches=_patches(drawn, errors),
        reach=max(round(reach), _SMALLEST_REACH),
        mean_error_m=statistics.fmean(known) if known else None,
        zones=[_zone(one, canvas, is_labelled=len(outlines) <= _MAX_LABELS) for one in outlines],
    )


def _outlines(floor: Floor, units: Units) -> list[_Outline]:
    """In the survey's frame, and largest first, so that none hides another."""
    needs_frame = floor.zones_on_earth and units == "metres"
    if not floor.zones or (needs_frame and not floor.control_points):
        return []
    zones = sorted(parse_zones(floor.zones).zones, key=Zone.area, reverse=True)
    corners = np.array([point for zone in zones for point in zone.points()]).reshape(-1, 2)
    if needs_frame:
        corners = to_survey(fit_frame(floor.control_points).frame, corners)
    lengths = [[len(ring) for polygon in zone.polygons for ring in polygon] for zone in zones]
    rings = iter(np.split(corners, np.cumsum([one for own in lengths for one in own], dtype=int)))
    return [
        _Outline(zone.name, [next(rings) for _ in own])
        for zone, own in zip(zones, lengths, strict=True)
    ]


def _canvas(places: Array, outlines: list[_Outline], floor: Floor, units: Units) -> Canvas:
    """It holds the points, the plan and the zones near them. The plan is upright on it."""
    start = Place(*places[0].tolist())
    metres = np.array(to_metres(Place(start.x + 1, start.y + 1), start, units)).clip(min=1)
    shown = np.vstack([places, _corners(floor.plan.bounds)]) if floor.plan else places
    if outlines:
        corners, span = (
            np.vstack([ring for one in outlines for ring in one.rings]),
            np.ptp(shown, 0),
        )
        is_near = (abs(corners - shown.mean(0)) <= 2 * span.max()).all(axis=1)
        shown = np.vstack([shown, corners[is_near]])
    low, high = shown.min(0) - _MARGIN_METRES / metres, shown.max(0) + _MARGIN_METRES / metres
    metre = _LONGER_SIDE / ((high - low) * metres).max()
    if floor.plan:
        top_left, bottom_right = _corners(floor.plan.bounds)
        direction = np.sign(bottom_right - top_left)
    else:
        is_mirrored = floor.control_points and fit_frame(floor.control_points).is_mirrored
        direction = np.array([1, 1 if is_mirrored else -1])
    (x, y), (across, down) = np.where(direction > 0, low, high), direction * metres * metre
    width, height = (high - low) * metres * metre
    size = math.ceil(width), math.ceil(height)
    return Canvas((float(x), float(y)), (float(across), float(down)), size, float(metre))


def _corners(bounds: Bounds) -> Array:
    return np.array([(bounds.left, bounds.top), (bounds.right, bounds.bottom)])


def _edges(canvas: Canvas) -> Bounds:
    (left, top), (right, bottom) = (
        canvas.origin,
        np.divide(canvas.size, canvas.scale) + canvas.origin,
    )
    return Bounds.model_construct(left=left, bottom=float(bottom), right=float(right), top=top)


def _patches(drawn: list[list[int]], errors: Sequence[float | None]) -> list[Patch]:
    """A mark is a line of no length, with round ends. Larger errors lie on top."""
    side, marks = _LONGER_SIDE // _PATCHES_A_SIDE, defaultdict(list)
    for (x, y), error in zip(drawn, errors, strict=True):
        band = -1 if error is None else bisect(ERROR_BANDS_M, error)
        marks[band, x // side, y // side].append(f"M{x} {y}h0")
    return [Patch(None if key[0] < 0 else key[0], "".join(marks[key])) for key in sorted(marks)]


def _spacing(drawn: Array) -> float:
    """The usual distance from a point to the nearest other."""
    if len(drawn) < 2:
        return 0
    sample = drawn[:: len(drawn) // _SPACING_SAMPLE + 1]
    gaps = (np.partition(np.hypot(*(drawn - point).T), 1)[1] for point in sample)
    return float(statistics.median(gaps))


def _zone(outline: _Outline, canvas: Canvas, *, is_labelled: bool) -> DrawnZone:
    rings = [canvas.draw(ring[:-1]) for ring in outline.rings]
    path = "".join(f"M{' '.join(f'{x} {y}' for x, y in ring)}z" for ring in rings)
    if not is_labelled:
        return DrawnZone(outline.name, path, None)
    low, high = np.min(rings[0], axis=0), np.max(rings[0], axis=0)
    (x, y), (width, height) = (low + high) // 2, high - low
    # A letter is taken to be as wide as high, which leaves room in any script.
    size = min(width / len(outline.name), height / 2, _LARGEST_LETTER_METRES * canvas.metre)
    return DrawnZone(outline.name, path, Label(int(x), int(y), round(size)))
