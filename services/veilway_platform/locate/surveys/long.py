"""Tables with a row per access point heard."""

from collections import Counter
from functools import lru_cache

from veilway_core.locate import identifier
from veilway_files import InputError
from veilway_files.formulas import unescape
from veilway_files.table import Table

from veilway_platform.locate.surveys.beacons import beacon_name, find_beacon_columns
from veilway_platform.locate.surveys.cells import Places, Signals, is_blank
from veilway_platform.locate.surveys.columns import ReadOptions, require_named, walk_of
from veilway_platform.locate.surveys.describing import describe
from veilway_platform.locate.surveys.scans import MAX_NAMES, Readings, Scans
from veilway_platform.locate.surveys.spellings import is_placeholder

_NAMELESS = "no access point"


def read_long(table: Table, roles: dict[str, int], options: ReadOptions) -> Scans:
    """Rows make one scan if they share a place and a scan's id or time, in any order.

    With neither id nor time, the nth reading of an access point at a place joins the nth scan.
    """
    beacon_columns = find_beacon_columns(table, roles["id"], options)
    if "x" in roles:
        require_named(table, options, roles | beacon_columns)
    roles = _with_scan_column(table, roles, options) | beacon_columns
    scan_column = roles.get("scan")
    places = Places(table, roles) if "x" in roles else None
    if places is None and scan_column is None:
        raise InputError(f"{table.path}: nothing groups its rows into scans: give --scan-column")
    scans = Scans(table.path, [])
    used = set(roles.values())
    scans.ignored = [name for index, name in enumerate(table.names) if name and index not in used]

    signals = Signals(table, (0, *options.not_heard))
    is_nameless = lru_cache(MAX_NAMES)(is_placeholder)
    columns: dict[str, int] = {}
    groups: dict[object, Readings] = {}
    repeats = Counter[object]()
    for row in table.rows():
        name, dbm = unescape(row.cells[roles["id"]]).strip(), signals.read(row, roles["signal"])
        place = places.read(row) if places else None
        if not name and dbm is not None:
            raise table.fault(row, roles["id"], "names no access point")
        column = None
        if not is_nameless(name):
            name = beacon_name(table, row, name, beacon_columns)
            if (column := columns.setdefault(identifier(name), len(columns))) == len(scans.names):
                scans.names.append(name)
        if scan_column is None:
            repeats[place, column] += 1
            key: object = place, 1 if column is None and name else repeats[place, column]
        elif column is None and place is None and is_blank(row.cells[scan_column]):
            table.drop(row, _NAMELESS)
            continue
        else:
            key = place, row.cells[scan_column].strip().casefold()
        # A row that is dropped still shows that there was a scan.
        if (heard := groups.get(key)) is None:
            scans.readings.append(heard := groups.setdefault(key, {}))
            scans.places += [place] if place else []
            scans.walks += walk_of(row, roles)
        if column is None or dbm is None:
            table.drop(row, _NAMELESS if column is None else "not heard")
        else:
            if column in heard:
                table.drop(row, "twice in one scan, where the strongest counts")
            heard[column] = max(dbm, heard.get(column, dbm))
        scans.count(1)
    if scans.readings and not scans.names:
        raise InputError(
            f"{table.path}: column {table.names[roles['id']][:40]} names no access point in any "
            f"of its {table.dropped[_NAMELESS].count:,} rows: let the app that scans see the "
            "location, or choose another column with --id-column"
        )
    describe(scans, table, roles, _notes(roles) + signals.notes())
    return scans


def _notes(roles: dict[str, int]) -> list[str]:
    notes = ["Named each beacon id:major:minor."] if "major" in roles else []
    if "scan" not in roles:
        notes.append(
            "Took the nth reading of an access point at a place as of its nth scan: "
            "--scan-column changes that."
        )
    return notes


def _with_scan_column(table: Table, roles: dict[str, int], options: ReadOptions) -> dict[str, int]:
    """A time stands in for a scan's id, and has no other use."""
    time = None if "scan" in roles or options.lacks("scan") else _shared_time(table, roles)
    others = {role: column for role, column in roles.items() if role != "time"}
    return others if time is None else others | {"scan": time}


def _shared_time(table: Table, roles: dict[str, int]) -> int | None:
    """The time column, unless it has a time for each reading, as Android's does."""
    if (column := roles.get("time")) is None:
        return None
    times = [row.cells[column] for row in table.head if len(row.cells) > column]
    return column if 2 * len(set(times)) <= len(times) else None
