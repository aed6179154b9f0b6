"""Tables with a row per access point heard."""

from collections import Counter
from collections.abc import Iterator

from veilway_core.locate import identifier
from veilway_files import InputError
from veilway_files.formulas import unescape
from veilway_files.table import Row, Table, plain

from veilway_platform.locate.surveys.cells import Places, Signals, is_blank
from veilway_platform.locate.surveys.columns import ReadOptions, walk_of
from veilway_platform.locate.surveys.scans import Readings, Scans

_MAX_BEACON_NUMBER = 65_535


def read_long(table: Table, roles: dict[str, int], options: ReadOptions) -> Scans:
    """Rows make one scan if they share a place and a scan's id or time, in any order.

    With neither id nor time, the nth reading of an access point at a place joins the nth scan.
    """
    scan_column = roles.get("scan", _shared_time(table, roles))
    places = Places(table, roles) if "x" in roles else None
    if places is None and scan_column is None:
        raise InputError(f"{table.path}: nothing groups its rows into scans: give --scan-column")
    scans = Scans(table.path, [])
    numbers = _major_and_minor(table, roles["id"], options)
    if numbers:
        scans.notes.append(f"Named each beacon {table.names[roles['id']]}:major:minor.")
    used = {*roles.values(), *numbers}
    scans.ignored = [name for index, name in enumerate(table.names) if name and index not in used]

    signals = Signals(table, (0, *options.not_heard))
    columns: dict[str, int] = {}
    groups: dict[object, Readings] = {}
    repeats = Counter[object]()
    for row in table.rows():
        name, dbm = unescape(row.cells[roles["id"]]), signals.read(row, roles["signal"])
        if numbers and not is_blank(name):
            name = ":".join([name.strip(), *_beacon_numbers(table, row, numbers)])
        place = places.read(row) if places else None
        if is_blank(name) and dbm is not None:
            raise table.fault(row, roles["id"], "names no access point")
        column = None if is_blank(name) else columns.setdefault(identifier(name), len(columns))
        if column == len(scans.names):
            scans.names.append(name.strip())
        if scan_column is None:
            repeats[place, column] += 1
            key: object = place, repeats[place, column]
        else:
            key = place, row.cells[scan_column].strip().casefold()
        if (heard := groups.get(key)) is None:
            scans.readings.append(heard := groups.setdefault(key, {}))
            scans.places += [place] if place else []
            scans.walks += walk_of(row, roles)
        if column is not None and dbm is not None:
            heard[column] = max(dbm, heard.get(column, dbm))
        scans.count(1)
    return scans


def _major_and_minor(table: Table, id_column: int, options: ReadOptions) -> list[int]:
    """A venue's iBeacons mostly share a UUID, and these two columns tell them apart."""
    skipped = {plain(name) for name in (*options.ignored, *options.columns.values())}
    keys = ["" if plain(name) in skipped else plain(name) for name in table.names]
    is_uuid = plain(table.names[id_column]).endswith("uuid")
    if options.whole_beacon_ids and is_uuid and {"major", "minor"} <= set(keys):
        return [keys.index("major"), keys.index("minor")]
    return []


def _beacon_numbers(table: Table, row: Row, columns: list[int]) -> Iterator[str]:
    for column in columns:
        if not is_blank(row.cells[column]):
            value = table.number(row, column)
            if value is None or not (value.is_integer() and 0 <= value <= _MAX_BEACON_NUMBER):
                raise table.fault(row, column, f"is no whole number up to {_MAX_BEACON_NUMBER}")
            yield str(int(value))


def _shared_time(table: Table, roles: dict[str, int]) -> int | None:
    """The time column, unless it has a time for each reading, as Android's does."""
    if (column := roles.get("time")) is None:
        return None
    times = [row.cells[column] for row in table.head if len(row.cells) > column]
    return column if 2 * len(set(times)) <= len(times) else None
