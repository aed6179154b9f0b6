"""A table with a row per face: its person, perhaps its image, and its values."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from veilway_core.face import MAX_VALUES, MIN_VALUES
from veilway_files import InputError
from veilway_files.table import Row, Table, open_table
from veilway_files.wording import some

from veilway_platform.face.embeddings.columns import Columns, find_columns
from veilway_platform.face.embeddings.faces import Faces, folded, require_room


def read_table(
    path: Path,
    decimal: str | None,
    *,
    person_column: str | None = None,
    value_columns: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Faces:
    """`value_columns` is FIRST..LAST, or one of lists. With no header, columns count from 1."""
    names, embeddings, sources = list[str](), list[NDArray[np.float64]](), []
    with open_table(path, decimal, encoding=encoding, separator=separator) as table:
        person, columns = found = find_columns(table, person_column, value_columns)
        for row in table.rows():
            require_room(path, len(names) + 1)
            if not folded(name := row.cells[person].strip()):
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
    faces = Faces.of(names, embeddings, sources)
    if 1 < len(names) == faces.people.max() + 1:
        raise InputError(
            f"{path}, column {_name(table, person)}: no person has two faces, which calibration "
            "needs. If another column names the people, give --person-column"
        )
    return replace(faces, notes=[*table.notes(), _taken(table, found, faces), *faces.notes])


def _taken(table: Table, columns: Columns, faces: Faces) -> str:
    first, last = (_name(table, columns.values[at]) for at in (0, -1))
    source = f"column {first}" if len(columns.values) == 1 else f"columns {first} to {last}"
    used = {columns.person, *columns.values}
    unused = [_name(table, at) for at in range(len(table.names)) if at not in used]
    return (
        f"Took the person from column {_name(table, columns.person)}, and "
        f"{faces.embeddings.shape[1]} values from {source}."
        + (f" Did not use {some(unused)}." if unused else "")
    )


def _name(table: Table, column: int) -> str:
    return repr(table.names[column][:38])


def _spread(table: Table, row: Row, columns: list[int]) -> NDArray[np.float64]:
    if (values := _floats([row.cells[column] for column in columns])) is not None:
        return values
    numbers = [table.number(row, column) for column in columns]
    if None in numbers:
        raise table.fault(row, columns[numbers.index(None)], "is not a number")
    return np.array(numbers)


def _packed(table: Table, row: Row, column: int) -> NDArray[np.float64]:
    text = row.cells[column].strip().strip("[](){}").strip()
    cells = re.split(r"[,;]?\s+|;", text)
    # Where something else parts the numbers, a comma within one is its decimal mark.
    if len(cells) >= MIN_VALUES:
        values = _floats([cell.replace(",", ".") for cell in cells])
    else:
        values = _floats(re.split(r",\s*|\s+", text))
    if values is None:
        raise table.fault(row, column, "is not a list of numbers")
    return values


def _floats(cells: list[str]) -> NDArray[np.float64] | None:
    with suppress(ValueError):
        values = np.array(cells, dtype=np.float64)
        return values if (np.abs(values) < 1e100).all() else None
    return None
