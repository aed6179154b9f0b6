"""Which column of a survey holds what, and the options that say so when its name does not."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from veilway_files import InputError
from veilway_files.table import Table, plain

from veilway_cli.api import Command
from veilway_cli.terminal import some

# Each role's usual names, best first. Two columns in one group are ambiguous.
_USUAL = {
    "id": ["bssid mac macaddress", "beacon beaconid accesspoint ap apid apmac uuid transmitter"],
    "signal": ["rss rssi dbm rssidbm rssdbm signal signaldbm signalstrength signallevel", "level"],
    "x": ["x xm posx xpos xcoord coordx xcoordinate easting longitude lon lng long"],
    "y": ["y ym posy ypos ycoord coordy ycoordinate northing latitude lat"],
    "floor": ["floor floorid floornumber floorname storey story", "level", "z zm posz"],
    "building": ["building buildingid buildingname"],
    "scan": ["scan scanid scannumber fingerprint fingerprintid sample sampleid measurementid"],
    "time": ["timestamp", "datetime", "time"],
}
_LONG_ONLY = ("id", "signal", "scan", "time")
_FLAGS = {
    "x": "the first coordinate, or the longitude",
    "y": "the second coordinate, or the latitude",
    "floor": "the floor",
    "building": "the building",
    "id": "a long table's access point",
    "signal": "a long table's dBm",
    "scan": "what groups a long table's rows into scans",
}

_MAC = r"([0-9a-f]{2}[:.-]?){5}[0-9a-f]{2}"
_UUID = r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
_BROADCAST = re.compile(rf"{_MAC}|{_UUID}.*|[0-9a-f]{{20}}[:-]?[0-9a-f]{{12}}", re.IGNORECASE)
_NUMBERED = re.compile(r"(wap|ap|mac|bssid|beacon|b|ble|wifi|rssi?)\d+")

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class Reading:
    """How to read a survey's files."""

    columns: dict[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    not_heard: tuple[float, ...] = ()
    decimal_mark: str | None = None
    access_points: Path | None = None


def reading_options(command: Command) -> Command:
    """Adds the options of a `Reading`, and passes it as `reading`."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        named = {role: name for role in _FLAGS if (name := options.pop(f"{role}_column"))}
        rest = ("ignored", "not_heard", "decimal_mark", "access_points")
        reading = Reading(named, *(options.pop(name) for name in rest))
        command(*arguments, reading=reading, **options)

    options = [
        click.option(
            "--access-points", type=FILE, help="A table of each column's BSSID or beacon id."
        ),
        *(
            click.option(f"--{role}-column", metavar="NAME", help=f"The column with {meaning}.")
            for role, meaning in _FLAGS.items()
        ),
        click.option(
            "--ignore-column", "ignored", metavar="NAME", multiple=True, help="A column to skip."
        ),
        click.option(
            "--not-heard", type=float, multiple=True, help="Another value for 'not heard'."
        ),
        click.option(
            "--decimal-mark", type=click.Choice([".", ","]), help="If the file leaves doubt."
        ),
    ]
    return functools.reduce(lambda inner, option: option(inner), reversed(options), run)


def is_broadcast(name: str) -> bool:
    """Whether a phone's scan could hold this name: a BSSID, or a beacon's id."""
    return bool(_BROADCAST.fullmatch(name.strip()))


def is_access_point(name: str) -> bool:
    return is_broadcast(name) or bool(_NUMBERED.fullmatch(plain(name)))


def candidates(names: list[str], role: str, reading: Reading) -> list[int]:
    """The columns that could have `role`: the one that an option names, or the best group's."""
    keys = [plain(name) for name in names]
    if wanted := reading.columns.get(role):
        exact = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
        return exact or [index for index, key in enumerate(keys) if key and key == plain(wanted)]
    taken = {plain(name) for name in (*reading.ignored, *reading.columns.values())}
    for group in _USUAL[role]:
        usual = set(group.split()) - taken
        if found := [index for index, key in enumerate(keys) if key in usual]:
            return found
    return []


def has_roles(names: list[str], reading: Reading, *roles: str) -> bool:
    return all(candidates(names, role, reading) for role in roles)


def find_roles(table: Table, reading: Reading, *, is_long: bool) -> dict[str, int]:
    """The column of each role that the table has."""
    roles: dict[str, int] = {}
    for role in (role for role in _USUAL if is_long or role not in _LONG_ONLY):
        free = ["" if index in roles.values() else name for index, name in enumerate(table.names)]
        found = candidates(free, role, reading)
        if len(found) > 1 and role != "time":
            rivals = some([table.names[index] for index in found])
            raise InputError(f"{table.path}: {rivals} could each be {role}: give --{role}-column")
        if found:
            roles[role] = found[0]
    return roles


def require_named(table: Table, reading: Reading, roles: dict[str, int]) -> None:
    """An option that names no column must not pass in silence."""
    for role, name in reading.columns.items():
        if role not in roles and (role not in _LONG_ONLY or "id" in roles):
            raise InputError(
                f"{table.path} has no column {name!r} for --{role}-column, only {some(table.names)}"
            )
