"""Zones, from GeoJSON."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from pydantic_core import to_json
from veilway_files import InputError

from veilway_platform.locate.documents import MAX_COORDINATE, check_json
from veilway_platform.locate.site.labels import about

# These two are for a whole venue.
MAX_FEATURES = 10_000
MAX_POINTS = 100_000

MAX_NAME_LENGTH = 256
MAX_PROPERTIES_BYTES = 8_000
MAX_PROPERTIES_DEPTH = 8
MAX_DEPTH = 16

_OTHER_GEOMETRIES = ("Point", "MultiPoint", "LineString", "MultiLineString")

Ring = list[tuple[float, float]]
"""It ends where it starts."""
Polygon = list[Ring]
"""The outer ring, and then any holes."""


class Zone(NamedTuple):
    number: int
    """Its feature's position, from 1."""
    title: str
    """What messages call it."""
    name: str
    properties: dict[str, Any]
    polygons: list[Polygon]

    def points(self) -> Iterator[tuple[float, float]]:
        return (point for polygon in self.polygons for ring in polygon for point in ring)

    def area(self) -> float:
        """In its own units, which is enough to order one floor's zones."""
        return sum(_area(outer) - sum(map(_area, holes)) for outer, *holes in self.polygons)


class Zones(NamedTuple):
    zones: list[Zone]
    skipped: list[str]
    """The features that have no area."""


def features_of(collection: object) -> list[Any]:
    if not isinstance(collection, dict) or collection.get("type") != "FeatureCollection":
        raise InputError("zones must be a GeoJSON FeatureCollection")
    features = collection.get("features")
    if not isinstance(features, list):
        raise InputError("the FeatureCollection has no list of features")
    if len(features) > MAX_FEATURES:
        raise InputError(f"there are {len(features):,} features, and the limit is {MAX_FEATURES:,}")
    return features


def parse_zones(collection: object) -> Zones:
    """In the order of their features."""
    zones, skipped, room = [], [], MAX_POINTS
    for number, feature in enumerate(features_of(collection), 1):
        if not isinstance(feature, dict) or feature.get("type") != "Feature":
            raise InputError(f"feature {number} is not a GeoJSON Feature")
        name = _name(feature)
        title = f"feature {number}" + (f" ({name[:40]!r})" if name else "")
        with about(title):
            _check_json(feature, MAX_DEPTH)
            if polygons := _polygons(feature.get("geometry"), room):
                if len(name) > MAX_NAME_LENGTH:
                    raise InputError(f"a name may have {MAX_NAME_LENGTH} characters")
                zones.append(Zone(number, title, name or title, _properties(feature), polygons))
                room -= _count_points(polygons)
            else:
                skipped.append(title)
    assert isinstance(collection, dict)
    _check_json({**collection, "features": None}, MAX_DEPTH)
    return Zones(zones, skipped)


def require_degrees(zones: list[Zone]) -> None:
    for zone in zones:
        for x, y in zone.points():
            if abs(x) > 180 or abs(y) > 90:
                raise InputError(f"{zone.title}: [{x}, {y}] is not a longitude and a latitude")
        # A device would take such an edge the long way round the Earth, as RFC 7946 does.
        edges = (edge for polygon in zone.polygons for ring in polygon for edge in pairwise(ring))
        if any(abs(start[0] - end[0]) > 180 for start, end in edges):
            raise InputError(f"{zone.title}: it crosses longitude 180°: cut it in two there")


def text_property(feature: dict[str, Any], *keys: str) -> str:
    """The first of these properties that holds text or a number, in any case. Empty if none."""
    properties = feature.get("properties")
    if not isinstance(properties, dict):
        return ""
    for key in keys:
        spellings = [key, *(one for one in properties if one.casefold() == key)]
        for spelling in spellings:
            if text := _text(properties.get(spelling)):
                return text
    return ""


def _text(value: object) -> str:
    return str(value).strip() if type(value) in (str, int, float) else ""


def _name(feature: dict[str, Any]) -> str:
    return (
        text_property(feature, "name", "title")
        or _text(feature.get("id"))
        or text_property(feature, "id")
    )


def _check_json(value: object, depth: int) -> None:
    try:
        check_json(value, depth)
    except ValueError as error:
        raise InputError(str(error)) from None


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    properties = feature.get("properties")
    # PHP writes an empty object as an empty list.
    if properties is None or properties == []:
        return {}
    if not isinstance(properties, dict):
        raise InputError("its properties are not an object")
    _check_json(properties, MAX_PROPERTIES_DEPTH)
    if len(to_json(properties)) > MAX_PROPERTIES_BYTES:
        raise InputError(f"its properties are over the limit of {MAX_PROPERTIES_BYTES:,} bytes")
    return properties


def _polygons(geometry: object, room: int) -> list[Polygon]:
    """Empty for a geometry with no area. `room` is how many points it may have."""
    if geometry is None:
        return []
    if not isinstance(geometry, dict):
        raise InputError("its geometry is not an object")
    kind, coordinates = geometry.get("type"), geometry.get("coordinates")
    if kind in _OTHER_GEOMETRIES:
        return []
    if kind == "GeometryCollection":
        return _collected(geometry.get("geometries"), room)
    if kind not in ("Polygon", "MultiPolygon"):
        raise InputError(f"GeoJSON has no geometry of type {str(kind)[:40]!r}")
    if coordinates == []:
        return []
    polygons = [_list(coordinates)] if kind == "Polygon" else _list(coordinates)
    if sum(len(_list(ring)) for polygon in polygons for ring in _list(polygon)) > room:
        raise InputError(f"the zones have over {MAX_POINTS:,} points: simplify their outlines")
    return [[_ring(ring) for ring in polygon] for polygon in polygons]


def _collected(geometries: object, room: int) -> list[Polygon]:
    if not isinstance(geometries, list):
        raise InputError("its GeometryCollection has no list of geometries")
    polygons = []
    for geometry in geometries:
        found = _polygons(geometry, room)
        polygons += found
        room -= _count_points(found)
    return polygons


def _count_points(polygons: list[Polygon]) -> int:
    return sum(len(ring) for polygon in polygons for ring in polygon)


def _list(value: object) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise InputError("its coordinates do not fit its type: a Polygon has [[[x, y], ...], ...]")
    return value


def _ring(positions: list[Any]) -> Ring:
    ring = [_point(position) for position in positions]
    if len(set(ring)) < 3:
        raise InputError("a ring has fewer than three corners")
    return ring if ring[0] == ring[-1] else [*ring, ring[0]]


def _point(position: object) -> tuple[float, float]:
    """Any height is left out."""
    pair = _list(position)[:2]
    if len(pair) < 2 or not all(
        type(value) in (int, float) and abs(value) <= MAX_COORDINATE for value in pair
    ):
        raise InputError(f"{str(position)[:60]} is not a position, which is two numbers")
    return float(pair[0]), float(pair[1])


def _area(ring: Ring) -> float:
    offsets = [(x - ring[0][0], y - ring[0][1]) for x, y in ring]
    return abs(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in pairwise(offsets))) / 2
