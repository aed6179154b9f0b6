"""A vector for `match`: one whole number on each line."""

from pathlib import Path

from veilway_files import InputError
from veilway_files.table import open_table

MAX_LENGTH = 65_536


def read_vector(path: Path) -> bytes:
    entries = bytearray()
    with open_table(path) as table:
        if not table.find_numbers():
            raise InputError(f"{path} must have one whole number on each line")
        for row in table.rows():
            if any(map(str.strip, row.cells[1:])):
                raise InputError(f"{path}, row {row.number}: give one number on each line")
            number = table.number(row, 0)
            if number is None or not (number.is_integer() and 0 <= number <= 255):
                raise table.fault(row, 0, "is not a whole number from 0 to 255")
            if len(entries) == MAX_LENGTH:
                raise InputError(f"{path} has over {MAX_LENGTH:,} numbers")
            entries.append(int(number))
    return bytes(entries)
