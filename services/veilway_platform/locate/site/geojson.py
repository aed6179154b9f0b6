"""Reads a GeoJSON file, and shares its features out among the floors."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json
from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_JSON_VALUES, count_values
from veilway_platform.locate.site.files import read_limited
from veilway_platform.locate.site.labels import (
    FloorId,
    about,
    listed,
    named_by,
    only_one,
)
from veilway_platform.locate.site.zones import Zone, parse_zones, text_property

# Indentation makes a file several times the size of what is stored.
MAX_FILE_BYTES = 32_000_000


class FloorZones(NamedTuple):
    collection: dict[str, Any]
    zones: list[Zone]
    """Numbered as in their file."""


class ZonesFile(NamedTuple):
    by_floor: dict[FloorId, FloorZones]
    guesses: list[str]
    warnings: list[str]


def read_zones(path: Path, floor_id: FloorId | None, floors: Collection[FloorId]) -> ZonesFile:
    """With no `floor_id`, the features' properties tell the floor, or else the file's name."""
    with about(path):
        collection = _load(path)
        zones, skipped = parse_zones(collection)
        if skipped and not zones:
            raise InputError("no feature is a Polygon or a MultiPolygon, so there are no zones")
        features, guesses = collection["features"], []
        labels = [_label(features[zone.number - 1], floors) for zone in zones]
        if floor_id is None and any(labels) and any(one.floor for one in floors):
            try:
                by_floor = _share_out(collection, zones, labels, floors)
            except InputError as error:
                raise InputError(f"{error}. --zones FLOOR=FILE puts all on one floor") from None
            guesses.append(f"{path}: each zone is on the floor that its properties name.")
        else:
            if floor_id is None:
                floor_id = floor_of_file(path, floors, "--zones", guesses)
            by_floor = {floor_id: FloorZones(collection, zones)}
    doubts = {
        "these have no area, so they are not zones": skipped,
        "these have no name, title or id, so a number names each": [
            zone.title for zone in zones if zone.name == zone.title
        ],
        f"these name another floor, but are put on {floor_id}": [
            zone.title
            for zone, label in zip(zones, labels, strict=True)
            if floor_id and label and (named := named_by(floors, label)) and floor_id not in named
        ],
    }
    warnings = [f"{path}: {doubt}: {some(titles)}." for doubt, titles in doubts.items() if titles]
    if not features:
        warnings.append(f"{path} has no features, so it gives {floor_id} no zones.")
    return ZonesFile(by_floor, guesses, warnings)


def floor_of_file(
    path: Path, floors: Collection[FloorId], option: str, guesses: list[str]
) -> FloorId:
    """The only floor, or the one that the file is named after, which adds to `guesses`."""
    if len(floors) == 1:
        return next(iter(floors))
    found = named_by(floors, path.stem)
    if len(found) != 1:
        raise InputError(f"say which floor it is for, as {option} FLOOR=FILE: {listed(floors)}")
    guesses.append(f"{path} is taken to be for {found[0]}, by its name.")
    return found[0]


def _load(path: Path) -> Any:
    content = read_limited(path, MAX_FILE_BYTES, "simplify the outlines, or give a file a floor")
    if count_values(content) > MAX_JSON_VALUES:
        raise InputError(f"it has over {MAX_JSON_VALUES:,} values: simplify the outlines")
    try:
        document = from_json(content.decode("utf-8-sig"), allow_inf_nan=False)
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text: export it as GeoJSON in UTF-8") from None
    except ValueError as error:
        raise InputError(f"it is not JSON: {error}") from None
    kind = document.get("type") if isinstance(document, dict) else None
    if kind in ("Polygon", "MultiPolygon", "GeometryCollection"):
        kind, document = "Feature", {"type": "Feature", "properties": {}, "geometry": document}
    return {"type": "FeatureCollection", "features": [document]} if kind == "Feature" else document


def _label(feature: dict[str, Any], floors: Collection[FloorId]) -> str:
    floor = text_property(feature, "floor", "level")
    building = text_property(feature, "building")
    # OpenStreetMap's `building` is a kind of building, such as "retail".
    is_named = floor and building and any(one.building for one in floors)
    return FloorId(floor, building).label if is_named else floor


def _share_out(
    collection: dict[str, Any], zones: list[Zone], labels: list[str], floors: Collection[FloorId]
) -> dict[FloorId, FloorZones]:
    shares = defaultdict(list)
    for zone, label in zip(zones, labels, strict=True):
        with about(zone.title):
            if not label and len(floors) > 1:
                raise InputError("it has no `floor` property, though other features do")
            found = named_by(floors, label) if label else list(floors)
            shares[only_one(found, floors, label)].append(zone)
    features = collection["features"]
    return {
        floor_id: FloorZones(
            collection | {"features": [features[zone.number - 1] for zone in share]}, share
        )
        for floor_id, share in shares.items()
    }
