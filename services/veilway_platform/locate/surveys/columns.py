"""Which column of a survey holds what, and the options that say so when its name does not."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from veilway_core.locate import padded_identifier
from veilway_files import InputError
from veilway_files.formulas import unescape
from veilway_files.table import Row, Table, open_table, plain
from veilway_files.wording import some

# Each role's usual names, best first. Two columns in one group are ambiguous.
_USUAL = {
    "id": ["bssid mac macaddress", "beacon beaconid accesspoint ap apid apmac uuid transmitter"],
    "signal": ["rss rssi dbm rssidbm rssdbm signal signaldbm signalstrength signallevel", "level"],
    "x": ["x xm posx xpos xcoord coordx xcoordinate easting longitude lon lng long"],
    "y": ["y ym posy ypos ycoord coordy ycoordinate northing latitude lat"],
    "floor": ["floor floorid floornumber floorname storey story", "level", "z zm posz"],
    "building": ["building buildingid buildingname"],
    "scan": ["scan scanid scannumber fingerprint fingerprintid sample sampleid measurementid"],
    "walk": ["walk walkid", "trajectory trajectoryid trace traceid", "path pathid track trackid"],
    "time": ["timestamp", "datetime", "time"],
    "major": ["major majorid majornumber majorvalue beaconmajor ibeaconmajor"],
    "minor": ["minor minorid minornumber minorvalue beaconminor ibeaconminor"],
}
# Those whose column an operator can name, with what each holds.
NAMED_ROLES = {
    "x": "the first coordinate, or the longitude",
    "y": "the second coordinate, or the latitude",
    "floor": "the floor",
    "building": "the building",
    "id": "a long table's access point",
    "signal": "a long table's dBm",
    "scan": "what groups a long table's rows into scans",
    "walk": "the walk that a scan was taken on",
    "major": "a beacon's major",
    "minor": "a beacon's minor",
}
_BEACON_ONLY = ("major", "minor")
_LONG_ONLY = ("id", "signal", "scan", "time", *_BEACON_ONLY)

# In place of a column's name, this says that the file has no such column.
_NONE = "none"

_MAC = r"([0-9a-f]{2}[:.-]?){5}[0-9a-f]{2}"
UUID = r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
_BROADCAST = re.compile(rf"{_MAC}|{UUID}.*|[0-9a-f]{{20}}[:-]?[0-9a-f]{{12}}", re.IGNORECASE)
_NUMBERED = re.compile(r"(wap|ap|mac|bssid|beacon|b|ble|wifi|rssi?)\d+")


@dataclass(frozen=True)
class Remembered:
    """What an earlier import was told. Each part counts only for a file that it fits."""

    columns: dict[str, str] = field(default_factory=dict)
    decimal_mark: str | None = None
    identifiers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a survey's files."""

    columns: dict[str, str] = field(default_factory=dict)
    """By role, such as `x` or `signal`, the name of its column."""
    ignored: tuple[str, ...] = ()
    not_heard: tuple[float, ...] = ()
    decimal_mark: str | None = None
    encoding: str | None = None
    separator: str | None = None
    access_points: Path | None = None
    whole_beacon_ids: bool = True
    """Whether columns `major` and `minor` are part of a long table's identifiers."""
    merge_bssids: bool = True
    """Whether a BSSID with and without its leading zeros is one access point."""
    remembered: Remembered = field(default_factory=Remembered)

    def open(self, path: Path) -> AbstractContextManager[Table]:
        marks = self.decimal_mark, self.remembered.decimal_mark
        return open_table(path, *marks, encoding=self.encoding, separator=self.separator)

    def names(self, role: str) -> str | None:
        """What an option, given or remembered, calls the role's column."""
        return self.columns.get(role) or self.remembered.columns.get(role)

    def lacks(self, role: str) -> bool:
        """Whether an option says that no column has the role."""
        return (self.names(role) or "").casefold() == _NONE


def is_broadcast(name: str) -> bool:
    """Whether a phone's scan could hold this name: a BSSID, or a beacon's id."""
    return bool(_BROADCAST.fullmatch(padded_identifier(name)))


def is_access_point(name: str) -> bool:
    return is_broadcast(name) or bool(_NUMBERED.fullmatch(plain(name)))


def candidates(names: list[str], role: str, options: ReadOptions) -> list[int]:
    """The columns that could have `role`: the one that an option names, or the best group's."""
    keys = [plain(name) for name in names]

    def called(wanted: str) -> list[int]:
        exact = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
        return exact or [index for index, key in enumerate(keys) if key and key == plain(wanted)]

    if options.lacks(role):
        return called(_NONE)
    if wanted := options.columns.get(role):
        return called(wanted)
    remembered = options.remembered.columns
    if role in remembered and (found := called(remembered[role])):
        return found
    named = *options.ignored, *options.columns.values(), *remembered.values()
    taken = {plain(name) for name in named}
    for group in _USUAL[role]:
        usual = set(group.split()) - taken
        if found := [index for index, key in enumerate(keys) if key in usual]:
            return found
    return []


def has_roles(names: list[str], options: ReadOptions, *roles: str) -> bool:
    return all(candidates(names, role, options) for role in roles)


def find_roles(table: Table, options: ReadOptions, *, is_long: bool) -> dict[str, int]:
    """The column of each role that the table has."""
    roles: dict[str, int] = {}
    for role in (role for role in _USUAL if is_long or role not in _LONG_ONLY):
        free = ["" if index in roles.values() else name for index, name in enumerate(table.names)]
        if role not in _BEACON_ONLY and (at := find_column(table, free, role, options)) is not None:
            roles[role] = at
    return roles


def find_column(table: Table, names: list[str], role: str, options: ReadOptions) -> int | None:
    found = candidates(names, role, options)
    if len(found) > 1 and role not in ("time", "walk"):
        rivals = some([table.names[index] for index in found])
        raise InputError(f"{table.path}: {rivals} could each be {role}: give --{role}-column")
    return found[0] if found else None


def walk_of(row: Row, roles: dict[str, int]) -> list[str]:
    """The name of the row's walk, if the table has a column for it."""
    return [unescape(row.cells[roles["walk"]].strip()).casefold()] if "walk" in roles else []


def require_named(table: Table, options: ReadOptions, roles: dict[str, int]) -> None:
    """An option that names no column must not pass in silence."""
    for role, name in options.columns.items():
        applies = role not in _LONG_ONLY or "id" in roles
        if applies and role not in roles and not options.lacks(role):
            raise InputError(
                f"{table.path} has no column {name!r} for --{role}-column, only {some(table.names)}"
            )
