"""A beacon is its UUID, major and minor, since a venue's iBeacons mostly share the first."""

import re

from veilway_files import InputError
from veilway_files.table import Row, Table, plain

from veilway_platform.locate.surveys.cells import is_blank
from veilway_platform.locate.surveys.columns import UUID, ReadOptions, find_column

_PARTS = ("major", "minor")
_MAX_NUMBER = 65_535


def find_beacon_columns(table: Table, id_column: int, options: ReadOptions) -> dict[str, int]:
    """The columns of the major and the minor, or neither."""
    is_named = any(part in options.columns or part in options.remembered.columns for part in _PARTS)
    if not is_named and not (options.whole_beacon_ids and _holds_uuids(table, id_column)):
        return {}
    found = {part: find_column(table, table.names, part, options) for part in _PARTS}
    columns = {part: column for part, column in found.items() if column is not None}
    if len(columns) != 1:
        return columns
    (has,), (lacks,) = columns, found.keys() - columns.keys()
    ignored = {plain(name) for name in options.ignored}
    if has in options.columns or not (is_named or any(lacks in name for name in ignored)):
        raise InputError(
            f"{table.path} has each beacon's {has} and not its {lacks}: name that with "
            f"--{lacks}-column, or give --{has}-column none"
        )
    return {}


def beacon_name(table: Table, row: Row, uuid: str, columns: dict[str, int]) -> str:
    """`UUID:major:minor`. Other kinds of beacon may leave the last parts blank."""
    if not columns or ":" in uuid:  # It is a BSSID, or is whole already.
        return uuid
    filled = [column for column in columns.values() if not is_blank(row.cells[column])]
    if filled and columns["major"] not in filled:
        raise table.fault(row, columns["major"], "is no major, and the beacon has a minor")
    return ":".join([uuid, *(_number(table, row, column) for column in filled)])


def _holds_uuids(table: Table, column: int) -> bool:
    cells = (row.cells[column].strip() for row in table.head if len(row.cells) > column)
    return plain(table.names[column]).endswith("uuid") or any(
        re.fullmatch(UUID, cell, re.IGNORECASE) for cell in cells
    )


def _number(table: Table, row: Row, column: int) -> str:
    value = table.number(row, column)
    if value is None or not (value.is_integer() and 0 <= value <= _MAX_NUMBER):
        raise table.fault(row, column, f"is no whole number up to {_MAX_NUMBER}")
    return str(int(value))
