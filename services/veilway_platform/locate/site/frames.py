"""Ties a floor's frame to the Earth, by least squares in a plane that touches WGS 84 there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from veilway_files import InputError

from veilway_platform.locate.documents import ControlPoint

Array = NDArray[np.float64]

_EQUATORIAL_RADIUS = 6_378_137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)

# Points in a strip thinner than this, for its length, cannot fix the scale across it.
_IN_LINE = 0.05

_MIN_SPAN_METRES, _MAX_SPAN_METRES = 0.5, 20_000
_MIN_SPAN_UNITS = 1e-3
_MAX_STRETCH = 1.5
_MAX_RESIDUAL_METRES, _MAX_RESIDUAL_SHARE = 5, 0.03


@dataclass(frozen=True)
class Frame:
    """Metres east of the origin are a·x + b·y + c for `east` = [a, b, c], and north likewise."""

    longitude: float
    latitude: float
    east: list[float]
    north: list[float]

    @property
    def matrix(self) -> Array:
        return np.array([self.east[:2], self.north[:2]])

    def to_plane(self, places: Array) -> Array:
        """From rows of x and y, to rows of metres east and north."""
        return np.asarray(places @ self.matrix.T + [self.east[2], self.north[2]])


@dataclass(frozen=True)
class Fit:
    frame: Frame
    is_affine: bool
    """If not, the frame is only turned, scaled and shifted."""
    residuals: Array
    """For each point, the metres by which the frame misses it."""

    @property
    def residual_m(self) -> float:
        """The root mean square."""
        return math.sqrt(np.mean(self.residuals**2))

    @property
    def is_forced(self) -> bool:
        """Whether so few points would fit exactly, whatever they were."""
        return len(self.residuals) == (3 if self.is_affine else 2)

    @property
    def scale(self) -> float:
        """Metres for each of the survey's units."""
        return math.sqrt(abs(np.linalg.det(self.frame.matrix)))

    @property
    def stretch(self) -> float:
        """The longest axis over the shortest, of what a circle becomes. Skew shows here too."""
        return float(np.linalg.cond(self.frame.matrix))

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.frame.matrix) < 0)


def fit_frame(points: Sequence[ControlPoint], names: Sequence[str] = ()) -> Fit:
    """Refuses points that cannot be right. `names` are what messages call them, such as rows."""
    names = names or [f"control point {number + 1}" for number in range(len(points))]
    for point, name in zip(points, names, strict=True):
        if abs(point.longitude) > 180 or abs(point.latitude) > 90:
            could_be_swapped = abs(point.longitude) <= 90 and abs(point.latitude) <= 180
            raise InputError(
                f"{name} has longitude {point.longitude} and latitude {point.latitude}, which "
                + ("seem to be swapped" if could_be_swapped else "are not degrees")
            )
    if len(points) < 2:
        raise InputError(f"{names[0]} is the only control point: give two, or better four")
    places, degrees = _arrays(points)
    span = _distances(_to_space(degrees)).max()
    if _distances(places).max() < _MIN_SPAN_UNITS or span < _MIN_SPAN_METRES:
        raise InputError(
            f"{names[0]} and the other control points are at one place: "
            "choose points far apart, and give degrees with at least six decimals"
        )
    fit = _least_squares(places, degrees)
    if span > _MAX_SPAN_METRES:
        fault = f"are {span / 1000:,.0f} km apart"
    elif fit.residuals.max() > max(_MAX_RESIDUAL_METRES, _MAX_RESIDUAL_SHARE * span):
        fault = f"disagree by up to {fit.residuals.max():,.1f} m"
    elif not fit.stretch <= _MAX_STRETCH:
        fault = "would stretch the floor out of shape"
    else:
        return fit
    raise InputError(f"the control points {fault}: {likely_cause(points, names)}")


def likely_cause(points: Sequence[ControlPoint], names: Sequence[str]) -> str:
    """Advice, for points that fit badly."""
    if len(points) == 2:
        return f"check {names[0]} and {names[1]}"
    places, degrees = _arrays(points)
    if np.abs(degrees).max() <= 90:
        swapped = _least_squares(places, degrees[:, ::-1])
        if swapped.is_affine and swapped.stretch < 1.02 and swapped.residuals.max() < 1:
            return "longitude and latitude seem to be swapped"
    return f"check {names[_odd_one_out(places, degrees)]} first"


def to_tangent_plane(degrees: Array, longitude: float, latitude: float) -> Array:
    """From rows of longitude and latitude, to rows of metres east and north of an origin."""
    lon, lat = math.radians(longitude), math.radians(latitude)
    east = [-math.sin(lon), math.cos(lon), 0]
    north = [-math.sin(lat) * math.cos(lon), -math.sin(lat) * math.sin(lon), math.cos(lat)]
    offsets = _to_space(degrees) - _to_space(np.array([[longitude, latitude]]))
    return np.asarray(offsets @ np.array([east, north]).T)


def to_survey(frame: Frame, degrees: Array) -> Array:
    """From rows of longitude and latitude near the venue, to rows of x and y."""
    metres = to_tangent_plane(degrees, frame.longitude, frame.latitude)
    shift = np.array([frame.east[2], frame.north[2]])
    return np.asarray((metres - shift) @ np.linalg.inv(frame.matrix).T)


def _arrays(points: Sequence[ControlPoint]) -> tuple[Array, Array]:
    rows = np.array([(point.x, point.y, point.longitude, point.latitude) for point in points])
    return rows[:, :2], rows[:, 2:]


def _to_space(degrees: Array) -> Array:
    """Earth-centred coordinates, at height 0."""
    lon, lat = np.radians(degrees).T
    normal = _EQUATORIAL_RADIUS / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
    from_axis, height = normal * np.cos(lat), normal * (1 - _ECCENTRICITY_SQUARED) * np.sin(lat)
    return np.column_stack([from_axis * np.cos(lon), from_axis * np.sin(lon), height])


def _middle(degrees: Array) -> tuple[float, float]:
    """Averaged in space, so that the antimeridian is nothing special."""
    x, y, z = _to_space(degrees).mean(axis=0)
    latitude = math.atan2(z, (1 - _ECCENTRICITY_SQUARED) * math.hypot(x, y))
    return math.degrees(math.atan2(y, x)), math.degrees(latitude)


def _least_squares(places: Array, degrees: Array) -> Fit:
    origin = _middle(degrees)
    metres = to_tangent_plane(degrees, *origin)
    source, target = places - places.mean(axis=0), metres - metres.mean(axis=0)
    length, width = np.linalg.svd(source, compute_uv=False)
    is_affine = len(places) > 2 and bool(width > _IN_LINE * length)
    if is_affine:
        matrix = np.linalg.lstsq(source, target)[0].T
    else:
        # As complex numbers, a turn and a scale are one factor.
        before, after = source @ [1, 1j], target @ [1, 1j]
        factor = np.vdot(before, after) / np.vdot(before, before)
        matrix = np.array([[factor.real, -factor.imag], [factor.imag, factor.real]])
    shift = metres.mean(axis=0) - matrix @ places.mean(axis=0)
    frame = Frame(*origin, *np.column_stack([matrix, shift]).tolist())
    return Fit(frame, is_affine, np.linalg.norm(frame.to_plane(places) - metres, axis=1))


def _distances(points: Array) -> Array:
    """Between each two."""
    first, second = np.triu_indices(len(points), 1)
    distances: Array = np.linalg.norm(points[first] - points[second], axis=1)
    return distances


def _odd_one_out(places: Array, degrees: Array) -> int:
    """The point without which the others' distances on Earth best match those in the survey."""
    space = _to_space(degrees)

    def mismatch(left_out: int) -> float:
        surveyed = _distances(np.delete(places, left_out, axis=0))
        actual = _distances(np.delete(space, left_out, axis=0))
        # One distance fits any scale, so it is taken to be in metres.
        scale = actual.sum() / surveyed.sum() if len(actual) > 1 and surveyed.any() else 1
        return float(np.linalg.norm(actual - scale * surveyed))

    return min(range(len(places)), key=mismatch)
