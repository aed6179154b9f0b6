"""A vector for `match`: one whole number on each line."""

from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError
from veilway_files.table import Row, Table, open_table
from veilway_files.wording import some

MAX_LENGTH = 65_536


class NotedVector(NamedTuple):
    entries: bytes
    notes: list[str]
    """How the file was read, in sentences. A row that is dropped shifts every later entry."""


def read_vector(path: Path) -> bytes:
    return read_noted_vector(path).entries


def read_noted_vector(
    path: Path,
    *,
    column: str | None = None,
    decimal_mark: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> NotedVector:
    """`column` is a name in the header, or a number from 1."""
    entries, numbers = bytearray(), []
    with open_table(path, decimal_mark, encoding=encoding, separator=separator) as table:
        chosen = _find_column(table, column)
        for row in table.rows():
            if column is None and any(map(str.strip, row.cells[1:])):
                raise InputError(f"{path}, row {row.number}: give one number on each line")
            if len(entries) == MAX_LENGTH:
                raise InputError(f"{path} has over {MAX_LENGTH:,} numbers")
            entries.append(_entry(table, row, chosen))
            numbers.append(row.number)
        if not entries:
            raise InputError(f"{path} has no numbers under its header")
        taken = (
            f"Took {len(entries):,} numbers from column {table.names[chosen][:40]}, "
            f"rows {numbers[0]:,} to {numbers[-1]:,}."
        )
        return NotedVector(bytes(entries), [*table.notes(), taken])


def _find_column(table: Table, name: str | None) -> int:
    # No column has the number 0, which is what pandas calls a series with no name.
    is_named = name is not None and (not name.isdigit() or name == "0")
    if is_named and table.find_header(lambda names: name in names):
        return table.names.index(name or "")
    if not table.find_numbers():
        raise InputError(f"{table.path} must have one whole number on each line, and nothing else")
    if name is None:
        return 0
    if name.isdecimal() and 1 <= int(name[:9]) <= len(table.names):
        return int(name) - 1
    raise InputError(f"{table.path} has no column {name!r}, only {some(table.names)}")


def _entry(table: Table, row: Row, column: int) -> int:
    # No entry has thousands to group, so a space parts two numbers.
    number = table.number(row, column) if len(row.cells[column].split()) == 1 else None
    if number is None or not (number.is_integer() and 0 <= number <= 255):
        raise table.fault(row, column, "is not a whole number from 0 to 255")
    return int(number)
