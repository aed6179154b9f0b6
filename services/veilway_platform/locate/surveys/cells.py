"""A survey's cells: signal strengths and places."""

from typing import NamedTuple

from veilway_files.formulas import unescape
from veilway_files.table import Row, Table
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_COORDINATE, MAX_LABEL_LENGTH

_BLANKS = {"", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"}
_NOT_HEARD = (100, 127)

# At or below this, a signal encodes as zero. Surveys write -110 and lower for "not heard".
WEAKEST_DBM = -105

_MAX_REMEMBERED = 100_000


class Place(NamedTuple):
    x: float
    y: float
    floor: str | None = None
    building: str | None = None


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


class Signals:
    """Reads dBm. A table has few distinct cells, so each is parsed once."""

    def __init__(self, table: Table, not_heard: tuple[float, ...]) -> None:
        self.silent: set[str] = set()
        """The cells that have been found to mean "not heard"."""
        self._table = table
        self._not_heard = {*_NOT_HEARD, *not_heard}
        self._heard: dict[str, float] = {}

    def read(self, row: Row, column: int, advice: str = "") -> float | None:
        cell = row.cells[column]
        if (dbm := self._heard.get(cell)) is not None:
            return dbm
        if not is_blank(cell):
            dbm = self._table.number(row, column)
            if dbm is None or (dbm > 0 and dbm not in self._not_heard):
                problem = "is no signal strength, which is negative dBm, or 100 if not heard"
                raise self._table.fault(row, column, problem + advice)
            if dbm > WEAKEST_DBM and dbm not in self._not_heard:
                if len(self._heard) < _MAX_REMEMBERED:
                    self._heard[cell] = dbm
                return dbm
        if len(self.silent) < _MAX_REMEMBERED:
            self.silent.add(cell)
        return None

    def notes(self) -> list[str]:
        cells = sorted({cell.strip() or "a blank" for cell in self.silent})
        return [
            f"Took signals as dBm, and as not heard: {some(cells)}."
            if cells
            else "Took signals as dBm."
        ]


class Places:
    """Reads positions. Spellings of one floor or building, such as 2 and 2.0, become one."""

    def __init__(self, table: Table, roles: dict[str, int]) -> None:
        self._table = table
        self._columns = [roles.get(role) for role in Place._fields]
        self._spellings: dict[str, str] = {}
        self._last: tuple[list[str], Place] | None = None

    def read(self, row: Row) -> Place:
        cells = [row.cells[column] for column in self._columns if column is not None]
        if self._last is None or self._last[0] != cells:
            x, y, floor, building = self._columns
            assert x is not None and y is not None
            labels = self._label(row, floor), self._label(row, building)
            self._last = cells, Place(self._coordinate(row, x), self._coordinate(row, y), *labels)
        return self._last[1]

    def _coordinate(self, row: Row, column: int) -> float:
        value = self._table.number(row, column)
        if value is None or abs(value) > MAX_COORDINATE:
            raise self._table.fault(row, column, "is not a coordinate")
        return value + 0.0  # Makes -0.0 plain zero.

    def _label(self, row: Row, column: int | None) -> str | None:
        if column is None or is_blank(row.cells[column]):
            return None
        text = unescape(" ".join(row.cells[column].split()))
        if len(text) > MAX_LABEL_LENGTH or not text.isprintable():
            raise self._table.fault(
                row, column, f"is not plain text of up to {MAX_LABEL_LENGTH} characters"
            )
        # Letters are part of a name: 2M and 1E2 are not numbers here.
        if (
            not any(map(str.isalpha, text))
            and (value := self._table.number(row, column)) is not None
        ):
            return repr(value + 0.0).removesuffix(".0")
        return self._spellings.setdefault(text.casefold(), text)
