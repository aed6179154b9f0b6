"""Tells comments and totals from data whose first cell only looks like one."""

import math
from functools import cached_property

from veilway_files import numbers
from veilway_files.delimited import Row, used_width

_TOTALS = {"total", "totals", "subtotal", "grand total", "sum", "average"}


class Asides:
    """Judges a row by the plain rows at the top of its table."""

    def __init__(self, head: list[Row], names: list[str]) -> None:
        self._head = head
        self._width, self._least = len(names), used_width(names)

    def reason(self, row: Row) -> str | None:
        """`comment` or `total`, or None for data."""
        label = _label(row)
        if label is None or not self._is_shaped_like_data(row):
            return label
        if label == "comment":
            return label if 0 in self._numeric else None
        if not all(numbers.readings(cell) for cell in row.stripped[1:] if cell):
            return None
        return label if 0 in self._numeric or self._lacks_cells(row) or self._adds_up(row) else None

    @cached_property
    def _plain(self) -> list[Row]:
        whole = (row for row in self._head if len(row.cells) >= self._least and not row.is_blank)
        return [row for row in whole if not _label(row)]

    @cached_property
    def _always_filled(self) -> list[int]:
        columns = range(self._least if self._plain else 0)
        return [at for at in columns if all(row.cells[at].strip() for row in self._plain)]

    @cached_property
    def _numeric(self) -> list[int]:
        """By most of the first rows, since a header may be repeated among them."""
        rows = self._plain[:20]
        return [
            at
            for at in self._always_filled
            if 2 * sum(bool(numbers.readings(row.cells[at])) for row in rows) > len(rows)
        ]

    def _is_shaped_like_data(self, row: Row) -> bool:
        if len(row.cells) < self._least or used_width(row.cells) > self._width or row.filled < 2:
            return False
        expected = [at for at in self._always_filled if at]
        if 2 * sum(bool(row.cells[at].strip()) for at in expected) < len(expected):
            return False
        numeric = [at for at in self._numeric if at]
        return not numeric or any(numbers.readings(row.cells[at]) for at in numeric)

    def _lacks_cells(self, row: Row) -> bool:
        return not all(row.cells[at].strip() for at in self._always_filled)

    def _adds_up(self, row: Row) -> bool:
        """Whether most of its numbers sum up the rows above it, or those since the last total."""
        if row.number > self._head[-1].number:
            return True  # The rows above are gone, and a label over bare numbers is evidence.
        above = [one for one in self._plain if one.number < row.number]
        labelled = [one.number for one in self._head if one.number < row.number and _label(one)]
        section = [one for one in above if one.number > max(labelled, default=0)]
        return any(
            2 * sum(_sums_up(row, rows, at) for at in self._numeric) > len(self._numeric)
            for rows in (above, section)
            if rows
        )


def _label(row: Row) -> str | None:
    first = row.cells[0].strip()
    if first.startswith("#"):
        is_lone = row.filled == 1 and not numbers.is_failed(first)
        return "comment" if is_lone or first.startswith("# ") else None
    return "total" if first.rstrip(":").lower() in _TOTALS else None


def _sums_up(row: Row, rows: list[Row], column: int) -> bool:
    count = len(rows) if row.cells[0].strip().lower().startswith("average") else 1
    for mark, value in numbers.readings(row.cells[column]).items():
        total = sum(numbers.readings(one.cells[column]).get(mark, 0) for one in rows)
        if math.isclose(value, total / count, rel_tol=0.01, abs_tol=0.05):
            return True
    return False
