"""Which column of a table names the person, and which hold the values."""

import re
from collections import defaultdict
from typing import NamedTuple

from veilway_core.face import MAX_VALUES, MIN_VALUES
from veilway_files import InputError, numbers
from veilway_files.table import Table, plain
from veilway_files.wording import some

# In order of preference: `id` may well number the rows.
_PERSON = [
    *(f"{word}{tail}" for word in ("subject", "person", "identity", "user") for tail in ("", "id")),
    *("label", "class", "name", "id"),
]
_PACKED = ("embedding", "values", "vector", "encoding", "descriptor")
# Models' embeddings come in multiples of this length.
_BLOCK = 64
_SAMPLE = 50


class Columns(NamedTuple):
    person: int
    values: list[int]
    """In order. A single column holds lists."""


def find_columns(table: Table, person: str | None, values: str | None) -> Columns:
    """`person` is a column's name. `values` is one too, or two as FIRST..LAST."""

    def by_name(names: list[str]) -> Columns | None:
        column = _person(names, person)
        if column is None or _is_data(names):
            return None
        found = _numbered(names, column) if values is None else _span(names, values)
        return Columns(column, found) if found else None

    columns = by_name(table.names) if table.find_header(by_name) else None
    columns = columns or _by_position(table, person, values)
    if columns.person in columns.values:
        raise InputError(f"{table.path}: --value-columns must leave out the person's column")
    if values is None:
        _require_no_label(table, columns.values)
    return columns


def _person(names: list[str], wanted: str | None) -> int | None:
    if wanted is not None:
        return names.index(wanted) if wanted in names else None
    found = [plain(name) for name in names]
    return next((found.index(name) for name in _PERSON if name in found), None)


def _numbered(names: list[str], person: int) -> list[int]:
    families = defaultdict(list)
    for column, name in enumerate(names):
        if plain(name) in _PACKED and len(names) < MIN_VALUES:
            return [column]
        if column != person and (match := re.fullmatch(r"(\D*)(\d{1,4})\]?", name.casefold())):
            families[match[1]].append((int(match[2]), column))
    largest = max(families.values(), key=len, default=[])
    return [column for _, column in sorted(largest)] if len(largest) > 1 else []


def _span(names: list[str], wanted: str) -> list[int]:
    if wanted in names:
        return [names.index(wanted)]
    first, _, last = wanted.partition("..")
    if first not in names or last not in names:
        return []
    step = 1 if names.index(first) <= names.index(last) else -1
    return list(range(names.index(first), names.index(last) + step, step))


def _by_position(table: Table, person: str | None, values: str | None) -> Columns:
    """For a table with no header, or with pandas' own, which only numbers the columns."""
    first = next((row for row in table.head if len(row.cells) > MIN_VALUES), None)
    if first and _counts_up(first.stripped):
        table.find_header(first.stripped.__eq__)
    elif first and _is_data(first.cells):
        table.start_at(first)
    else:
        widest = first or max(table.head, key=lambda row: len(row.cells))
        raise _not_found(table, widest.stripped, person, values)
    column = None if person is None else _person(table.names, person)
    found = [] if values is None else _span(table.names, values)
    if (person is not None and column is None) or (values is not None and not found):
        raise _not_found(table, table.names, person, values)
    found = found or _unlabelled(table, column)
    if column is None:
        labels = [at for at in range(len(table.names)) if at not in found]
        # The column that pandas gives no name is its index, which may just number the rows.
        column = next((at for at in labels if table.names[at]), labels[0] if labels else 0)
    return Columns(column, found)


def _unlabelled(table: Table, person: int | None) -> list[int]:
    """All but a label or two, which come first unless the cells show that they come last."""
    width = len(table.names)
    count = width % _BLOCK
    if count in (1, 2):
        for leading in range(count, -1, -1):
            found = range(leading, width - count + leading)
            labels = [at for at in range(width) if at not in found]
            if person not in found and not any(_holds_values(table, at) for at in labels):
                return list(found)
        # An image may be known by a time or a score, which looks like a value.
        if not person and not _holds_values(table, 0):
            return list(range(count, width))
    raise InputError(
        f"{table.path} needs a header, to tell its values from its other columns, or else "
        "--person-column and --value-columns"
    )


def _require_no_label(table: Table, values: list[int]) -> None:
    """A label that is a number can pass for the first value or the last."""
    if len(values) > 1 and len(values) % _BLOCK and _holds_values(table, values[len(values) // 2]):
        for column in (values[0], values[-1]):
            cells = _cells(table, column)
            if len(set(cells)) > 1 and not any(map(_is_fraction, cells)):
                raise InputError(
                    f"{table.path}, column {table.names[column][:40]}: it has no fractions, "
                    "unlike the other values, and may be a label: give --value-columns"
                )


def _holds_values(table: Table, column: int) -> bool:
    """A person called 1.1 comes again, and a value hardly ever."""
    cells = _cells(table, column)
    return 2 * sum(map(_is_fraction, cells)) > len(cells) and len(set(cells)) > 0.9 * len(cells)


def _cells(table: Table, column: int) -> list[str]:
    rows = [row for row in table.head if len(row.cells) >= len(table.names)]
    return [row.cells[column].strip() for row in rows if not row.is_blank][:_SAMPLE]


def _is_fraction(cell: str) -> bool:
    return any(not value.is_integer() for value in numbers.readings(cell).values())


def _is_data(cells: list[str]) -> bool:
    """Whether the row is mostly numbers, and is not the numbering of its columns."""
    count = sum(bool(numbers.readings(cell)) for cell in cells)
    digits = sorted(int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5)
    is_numbering = len(digits) == count and len(set(digits)) == count
    return 2 * count > len(cells) and not is_numbering


def _counts_up(names: list[str]) -> bool:
    numbered = names[1:] if names[0] == "" else names
    return numbered == [str(number) for number in range(len(numbered))]


def _not_found(
    table: Table, names: list[str], person: str | None, values: str | None
) -> InputError:
    people = "subject or person" if person is None else repr(person)
    wanted = (
        f"{MIN_VALUES} to {MAX_VALUES} numbered ones, such as e0, e1 and so on, or one called "
        "embedding"
    )
    return InputError(
        f"{table.path} needs a column called {people}, and "
        f"{wanted if values is None else repr(values)}. It has {some(names)}: "
        "--person-column and --value-columns name others"
    )
