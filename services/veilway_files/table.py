"""Streams the rows of a delimited text file, plain or gzipped."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from veilway_files import InputError, numbers

MAX_CHARACTERS = 1_000_000_000
MAX_LINES = 12_000_000
MAX_LINE_CHARACTERS = 1_000_000

# The top of the file, from which its separator, decimal mark and header are told.
_HEAD_LINES, _HEAD_CHARACTERS = 300, 4_000_000
_MAX_TITLE_ROWS = 50

# A comma comes late, because a file with any earlier one may also have decimal commas.
_SEPARATORS = "\t;|, "

_FAILED = re.compile(r"#[a-z/0]+[!?]|#?n/?a|nan|null|[+-]?inf(inity)?", re.IGNORECASE)
_SUMMARIES = {"total", "totals", "subtotal", "grand total", "sum", "average"}


class Row(NamedTuple):
    number: int
    """The line, from 1, which is also the row that a spreadsheet shows."""
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


class Table:
    def __init__(
        self, path: Path, lines: Iterator[str], decimal: str | None, earlier: str | None = None
    ) -> None:
        self.path = path
        self.names: list[str] = []
        """The header, or each column's number from 1."""
        self.has_header = False
        top = _top(lines)
        separator = _separator(top)
        self._rest = self._parse(chain(top, lines), separator)
        self.head = list(islice(self._rest, len(top)))
        """The first rows. Once the columns are named, it starts with the data."""
        if all(row.is_blank for row in self.head):
            raise InputError(f"{path} is empty")
        cells = {cell for row in self.head for cell in row.cells}
        self._mark = decimal or numbers.decimal_mark(cells) or earlier
        # Where a point groups thousands, spreadsheets separate with semicolons.
        self._points_are_decimal = separator != ";"

    def find_header(self, fits: Callable[[list[str]], object]) -> bool:
        """Takes the first row that `fits` as the header, and drops the titles above it."""
        for index, row in enumerate(self.head[:_MAX_TITLE_ROWS]):
            names = _stripped(row.cells)
            if not row.is_blank and fits(names):
                self.names, self.has_header = names, True
                del self.head[: index + 1]
                return True
        return False

    def find_numbers(self) -> bool:
        """For a table of numbers, with or without a header. Drops the titles above either."""
        filled = [row for row in self.head if not row.is_blank]
        first = next((row for row in filled[:_MAX_TITLE_ROWS] if _is_numeric(row)), None)
        if first is None:
            return False
        above = filled[: filled.index(first)]
        # A title fills a cell or two. A header names every column, but perhaps for an index.
        if above and _filled(above[-1]) >= max(2, len(first.cells) - 1):
            return self.find_header(_stripped(above[-1].cells).__eq__)
        # Blank rows just above the first numbers may be data too.
        self.start_at(self.head[self.head.index(above[-1]) + 1 if above else 0], len(first.cells))
        return True

    def start_at(self, row: Row, width: int | None = None) -> None:
        """For a table with no header, whose data begins with one of the `head` rows."""
        del self.head[: self.head.index(row)]
        self.names = [str(number + 1) for number in range(width or len(row.cells))]

    def rows(self, *, blanks: bool = False) -> Iterator[Row]:
        """The data, each row as wide as `names`, without comments, totals or repeated headers.

        `blanks` keeps rows that have every separator and nothing else.
        """
        width, least = len(self.names), _used(self.names)
        for row in chain(self.head, self._rest):
            cells = row.cells
            if row.is_blank:
                if blanks and len(cells) == width:
                    yield row
            elif self._is_aside(row):
                continue
            elif len(cells) == width:
                yield row
            elif len(cells) >= least and _used(cells) <= width:
                yield Row(row.number, (cells + [""] * width)[:width])
            else:
                sizes = f"it has {len(cells)} cells, and the table has {width} columns"
                raise InputError(f"{self.path}, row {row.number}: {sizes}")

    def number(self, row: Row, column: int) -> float | None:
        """None if the cell is no number."""
        cell = row.cells[column]
        usual = "." if self._points_are_decimal and "," not in cell else None
        try:
            return numbers.parse(cell, self._mark or usual)
        except numbers.AmbiguousNumberError:
            raise self.fault(row, column, "can be read two ways: give --decimal-mark") from None

    def fault(self, row: Row, column: int, problem: str) -> InputError:
        cell = row.cells[column].strip()
        value = repr(cell[:40]) if cell else "an empty cell"
        name = self.names[column][:40] or column + 1
        return InputError(f"{self.path}, row {row.number}, column {name}: {value} {problem}")

    def _is_aside(self, row: Row) -> bool:
        first = row.cells[0].strip()
        if self.has_header and first == self.names[0] and _stripped(row.cells) == self.names:
            return True
        if first.rstrip(":").lower() in _SUMMARIES:
            return True
        is_lone = _filled(row) == 1 and not _FAILED.fullmatch(first)
        return first.startswith("# ") or (first.startswith("#") and is_lone)

    def _parse(self, lines: Iterator[str], separator: str) -> Iterator[Row]:
        if separator == " ":
            lines = (line.strip() for line in lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            start = 1
            for cells in reader:
                yield Row(start, cells)
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, row {start}: a quote is left open ({error})") from None


@contextmanager
def open_table(
    path: Path, decimal: str | None = None, earlier: str | None = None
) -> Iterator[Table]:
    """`decimal` is the file's decimal mark. `earlier` is another's, for one that shows none."""
    try:
        with path.open("rb") as raw:
            start = raw.peek(4)
            if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError(f"{path} is a workbook or an archive: save the table as CSV")
            stream = gzip.GzipFile(fileobj=raw) if start.startswith(b"\x1f\x8b") else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                yield Table(path, limited_lines(path, text), decimal, earlier)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def plain(name: str) -> str:
    """A column's name without its case, its punctuation or a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", name).casefold()


def limited_lines(path: Path | str, text: IO[str]) -> Iterator[str]:
    total = 0
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        total += len(line)
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}, row {number}: a row may have {MAX_LINE_CHARACTERS:,} characters"
            )
        if total > MAX_CHARACTERS or number > MAX_LINES:
            raise InputError(f"{path} is over the limit of 1 GB or {MAX_LINES:,} rows, unpacked")
        if "\0" in line:
            raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
        yield line


def _top(lines: Iterator[str]) -> list[str]:
    top, total = [], 0
    for line in islice(lines, _HEAD_LINES):
        top.append(line)
        if (total := total + len(line)) > _HEAD_CHARACTERS:
            break
    return top


def _separator(top: Sequence[str]) -> str:
    """The first that is in most lines, outside quotes, or else the one that is in the most."""
    bare = [re.sub(r'"[^"]*"', "q", line).strip(" \n") for line in top if line.strip()]
    counts = {mark: sum(mark in line for line in bare) for mark in _SEPARATORS}
    marks = _SEPARATORS.strip(" ")
    common = [mark for mark in marks if 2 * counts[mark] > len(bare)]
    likeliest = max(marks, key=counts.__getitem__)
    if common or counts[likeliest] > 1:
        return common[0] if common else likeliest
    return " " if 2 * counts[" "] > len(bare) else likeliest if counts[likeliest] else ","


def _used(cells: list[str]) -> int:
    """The width up to the last cell that holds something."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def _filled(row: Row) -> int:
    return sum(map(bool, _stripped(row.cells)))


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _is_numeric(row: Row) -> bool:
    """A number that failed counts, so that its row is refused and not dropped as a title."""
    found = (numbers.readings(cell) or _FAILED.fullmatch(cell.strip()) for cell in row.cells)
    return 2 * sum(map(bool, found)) > _filled(row)
