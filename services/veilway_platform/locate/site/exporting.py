"""Writes a site as the files that it could have been read from."""

import csv
import io
import re
from pathlib import Path

from pydantic_core import to_json
from veilway_files import InputError
from veilway_files.formulas import escape

from veilway_platform.locate.documents import Floor, RadioMap, Site
from veilway_platform.locate.site import pictures
from veilway_platform.locate.site.labels import FloorId
from veilway_platform.locate.site.summary import bounds_in_words
from veilway_platform.locate.site.surveyed import surveyed_floors

_SUFFIXES = {pictures.PNG: "png", pictures.JPEG: "jpg"}


def export_site(site: Site, folder: Path, radio_map: RadioMap) -> list[str]:
    """Returns the arguments that bring it back. Their paths start with `folder`.

    Floors that `radio_map` lacks would be refused, so they go to a subfolder with no arguments.
    """
    surveyed = surveyed_floors(radio_map)
    mapped = [one for one in site.floors if FloorId(one.floor, one.building) in surveyed]
    _export([one for one in site.floors if one not in mapped], folder / "not-on-the-map")
    return _export(mapped, folder)


def _export(floors: list[Floor], folder: Path) -> list[str]:
    arguments: list[str] = []
    if any(floor.control_points for floor in floors):
        path = _write(folder / "control-points.csv", _control_points(floors))
        arguments += ["--control-points", path]
    stems: set[str] = set()
    for floor in floors:
        label = FloorId(floor.floor, floor.building).label
        stem = _new_stem(label, stems)
        if floor.zones is not None:
            path = _write(folder / f"zones{stem}.geojson", to_json(floor.zones))
            coordinates = "degrees" if floor.zones_on_earth else "survey"
            arguments += ["--zones", f"{label}={path}"]
            arguments += ["--zone-coordinates", f"{label}={coordinates}"]
        if floor.plan:
            suffix = _SUFFIXES[pictures.describe(floor.plan.picture).media_type]
            path = _write(folder / f"plan{stem}.{suffix}", floor.plan.picture)
            arguments += ["--plan", f"{label}={path}"]
            arguments += ["--plan-bounds", f"{label}={bounds_in_words(floor.plan.bounds)}"]
    return arguments


def _control_points(floors: list[Floor]) -> bytes:
    text = io.StringIO()
    # The labels are quoted and come last, so that none reads as a separator or a comment.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["x", "y", "longitude", "latitude", "floor", "building"])
    for floor in floors:
        labels = [escape(floor.floor or ""), escape(floor.building or "")]
        for point in floor.control_points:
            writer.writerow([point.x, point.y, point.longitude, point.latitude, *labels])
    return text.getvalue().encode()


def _new_stem(label: str, taken: set[str]) -> str:
    """Part of a file's name, unlike those `taken` even where case does not count. Adds it there."""
    stem = "-" + re.sub(r"[^\w-]", "_", label)[:40] if label else ""
    while stem.casefold() in taken:
        stem += "_"
    taken.add(stem.casefold())
    return stem


def _write(path: Path, content: bytes) -> str:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error
    return str(path)
