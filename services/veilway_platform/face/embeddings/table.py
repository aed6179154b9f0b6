"""A table with a row per face: its person, perhaps its image, and its values."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from veilway_core.face import MAX_VALUES, MIN_VALUES
from veilway_files import InputError
from veilway_files.table import Row, Table, open_table, plain

from veilway_platform.face.embeddings.faces import Faces, require_room

# In order of preference: `id` may well number the rows.
_PERSON = [
    *(f"{word}{tail}" for word in ("subject", "person", "identity", "user") for tail in ("", "id")),
    *("label", "class", "name", "id"),
]
_PACKED = ("embedding", "values", "vector", "encoding", "descriptor")


def read_table(path: Path, decimal: str | None) -> Faces:
    names, embeddings, sources = list[str](), list[NDArray[np.float64]](), []
    with open_table(path, decimal) as table:
        person, columns = _columns(table)
        for row in table.rows():
            require_room(path, len(names) + 1)
            if not (name := row.cells[person].strip()):
                raise table.fault(row, person, "names no person")
            values = (
                _packed(table, row, *columns) if len(columns) == 1 else _spread(table, row, columns)
            )
            wanted = len(embeddings[0]) if embeddings else len(values)
            if len(values) != wanted or not MIN_VALUES <= wanted <= MAX_VALUES:
                raise InputError(
                    f"{path}, row {row.number}: it has {len(values)} values, and every row "
                    f"must have the same number, from {MIN_VALUES} to {MAX_VALUES}"
                )
            names.append(name)
            embeddings.append(values)
            sources.append(f"row {row.number}")
    if not names:
        raise InputError(f"{path} has no faces under its header")
    return Faces.of(names, embeddings, sources)


def _columns(table: Table) -> tuple[int, list[int]]:
    """The person's column, and those of the values in order."""
    if table.find_header(lambda names: _person(names) is not None and _values(names)):
        return _person(table.names) or 0, _values(table.names)
    first = next((row for row in table.head if len(row.cells) > MIN_VALUES), None)
    if first is None or not any("." in cell or "," in cell for cell in first.cells):
        raise InputError(
            f"{table.path} needs a column called subject or person, and {MIN_VALUES} to "
            f"{MAX_VALUES} numbered ones, such as e0, e1 and so on, or one called embedding"
        )
    table.start_at(first)
    labels = len(table.names) % 64
    if labels not in (1, 2):
        raise InputError(f"{table.path} needs a header, to tell its values from its other columns")
    return 0, list(range(labels, len(table.names)))


def _person(names: list[str]) -> int | None:
    found = [plain(name) for name in names]
    return next((found.index(name) for name in _PERSON if name in found), None)


def _values(names: list[str]) -> list[int]:
    families = defaultdict(list)
    for column, name in enumerate(names):
        if plain(name) in _PACKED and len(names) < MIN_VALUES:
            return [column]
        if match := re.fullmatch(r"(\D*)(\d{1,4})\]?", name.casefold()):
            families[match[1]].append((int(match[2]), column))
    largest = max(families.values(), key=len, default=[])
    return [column for _, column in sorted(largest)] if len(largest) > 1 else []


def _spread(table: Table, row: Row, columns: list[int]) -> NDArray[np.float64]:
    if (values := _floats([row.cells[column] for column in columns])) is not None:
        return values
    numbers = [table.number(row, column) for column in columns]
    if None in numbers:
        raise table.fault(row, columns[numbers.index(None)], "is not a number")
    return np.array(numbers)


def _packed(table: Table, row: Row, column: int) -> NDArray[np.float64]:
    values = _floats(re.split(r",\s*|\s+", row.cells[column].strip("[]() ")))
    if values is None:
        raise table.fault(row, column, "is not a list of numbers")
    return values


def _floats(cells: list[str]) -> NDArray[np.float64] | None:
    with suppress(ValueError):
        values = np.array(cells, dtype=np.float64)
        return values if (np.abs(values) < 1e100).all() else None
    return None
