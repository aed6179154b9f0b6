"""Streams the rows of a delimited text file, plain or gzipped."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from veilway_files import InputError, numbers
from veilway_files.asides import Asides
from veilway_files.delimited import (
    SEPARATORS,
    Row,
    likeliest_separator,
    named_separator,
    split_rows,
    used_width,
)
from veilway_files.encodings import codec_of, undecoded
from veilway_files.wording import size

__all__ = ["Dropped", "Row", "Table", "limited_lines", "open_table", "plain"]

MAX_CHARACTERS = 1_000_000_000
MAX_LINES = 12_000_000
MAX_LINE_CHARACTERS = 1_000_000
SHORT_CHARACTERS, SHORT_LINES = 5_000_000, 100_000

# The top of the file, from which its separator, decimal mark and header are told.
_HEAD_LINES, _HEAD_CHARACTERS = 300, 4_000_000
_MAX_TITLE_ROWS = 50
_ROWS_SHOWN = 5


@dataclass
class Dropped:
    """The rows that were left out for one reason."""

    count: int = 0
    rows: list[int] = field(default_factory=list)
    """The numbers of the first few."""

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.rows))
        if self.count > len(self.rows):
            listed += f" and {self.count - len(self.rows):,} more"
        return f"row {listed}" if self.count == 1 else f"rows {listed}"


class Table:
    def __init__(
        self,
        path: Path,
        lines: Iterator[str],
        decimal: str | None,
        earlier: str | None = None,
        *,
        encoding: str | None = None,
        separator: str | None = None,
    ) -> None:
        self.path = path
        self.names: list[str] = []
        """The header, or each column's number from 1."""
        self.has_header = False
        self.dropped: dict[str, Dropped] = {}
        """By reason: title, comment, total, repeated header, empty, or a reader's own."""
        top = _top(lines)
        self._encoding = encoding or "UTF-8"
        self._separator = named_separator(separator) if separator else likeliest_separator(top)
        self._rest = split_rows(path, chain(top, lines), self._separator)
        self.head = list(islice(self._rest, len(top)))
        """The first rows. Once the columns are named, it starts with the data."""
        if all(row.is_blank for row in self.head):
            raise InputError(f"{path} is empty")
        cells = {cell for row in self.head for cell in row.cells}
        self._mark = decimal or numbers.decimal_mark(cells) or earlier
        self._marks_that_mattered: set[str] = set()
        self._header_row = 0

    def find_header(self, fits: Callable[[list[str]], object]) -> bool:
        """Takes the first row that `fits` as the header, and drops the titles above it."""
        for row in self.head[:_MAX_TITLE_ROWS]:
            names = row.stripped
            if not row.is_blank and fits(names):
                self.start_at(row)
                self.names, self.has_header, self._header_row = names, True, row.number
                del self.head[0]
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
        if above and above[-1].filled >= max(2, len(first.cells) - 1):
            return self.find_header(above[-1].stripped.__eq__)
        # Blank rows just above the first numbers may be data too.
        self.start_at(self.head[self.head.index(above[-1]) + 1 if above else 0], len(first.cells))
        return True

    def start_at(self, row: Row, width: int | None = None) -> None:
        """For a table with no header, whose data begins with one of the `head` rows."""
        index = self.head.index(row)
        for title in self.head[:index]:
            self.drop(title, "empty" if title.is_blank else "title")
        del self.head[:index]
        self.names = [str(number + 1) for number in range(width or len(row.cells))]

    def rows(self, *, blanks: bool = False) -> Iterator[Row]:
        """The data, each row as wide as `names`, without comments, totals or repeated headers.

        `blanks` keeps rows that have every separator and nothing else.
        """
        width, least = len(self.names), used_width(self.names)
        asides = Asides(self.head, self.names)
        for row in chain(self.head, self._rest):
            cells = row.cells
            if row.is_blank:
                if blanks and len(cells) == width:
                    yield row
                else:
                    self.drop(row, "empty")
            elif self._is_header(row):
                self.drop(row, "repeated header")
            elif reason := asides.reason(row):
                self.drop(row, reason)
            elif len(cells) == width:
                yield row
            elif len(cells) >= least and used_width(cells) <= width:
                yield Row(row.number, (cells + [""] * width)[:width])
            else:
                sizes = f"it has {len(cells)} cells, and the table has {width} columns"
                raise InputError(f"{self.path}, row {row.number}: {sizes}")

    def drop(self, row: Row, reason: str) -> None:
        """Counts a row that is left out. `reason` is a few words, such as "no end time"."""
        dropped = self.dropped.setdefault(reason, Dropped())
        dropped.count += 1
        if len(dropped.rows) < _ROWS_SHOWN:
            dropped.rows.append(row.number)

    def dropped_counts(self) -> dict[str, int]:
        return {reason: dropped.count for reason, dropped in self.dropped.items()}

    def notes(self) -> list[str]:
        """How the file was read, in sentences. Ask once its rows have been read."""
        word = SEPARATORS.get(self._separator)
        separator = f"{word}s" if word else repr(self._separator)
        header = f"its header in row {self._header_row}" if self.has_header else "no header"
        notes = [f"Read {self.path} as {self._encoding}, separated by {separator}, with {header}."]
        for mark in sorted(self._marks_that_mattered):
            notes.append(f"Took the {'point' if mark == '.' else 'comma'} as the decimal mark.")
        for reason, dropped in self.dropped.items():
            rows = "1 row" if dropped.count == 1 else f"{dropped.count:,} rows"
            notes.append(f"Dropped {rows} ({reason}): {dropped}.")
        return notes

    def report(self, roles: Mapping[str, int], notes: Sequence[str] = ()) -> list[str]:
        """`notes()`, each role's column and a reader's own `notes`, indented below the first."""
        first, *rest = self.notes()
        taken = [
            f"{role} from " + (repr(self.names[at][:40]) if self.has_header else f"column {at + 1}")
            for role, at in roles.items()
        ]
        columns = [f"Took {', '.join(taken)}."] if taken else []
        return [first, *(f"  {note}" for note in (*columns, *notes, *rest))]

    def number(self, row: Row, column: int) -> float | None:
        """None if the cell is no number."""
        cell = row.cells[column]
        # Where a point groups thousands, spreadsheets separate with semicolons.
        usual = "." if self._separator != ";" and "," not in cell else None
        found, mark = numbers.readings(cell), self._mark or usual
        if len(set(found.values())) > 1:
            if mark is None:
                raise self.fault(row, column, "can be read two ways: give --decimal-mark")
            self._marks_that_mattered.add(mark)
            return found[mark]
        if found.keys() == {","}:
            self._marks_that_mattered.add(",")
        return next(iter(found.values()), None)

    def fault(self, row: Row, column: int, problem: str) -> InputError:
        cell = row.cells[column].strip()
        value = repr(cell[:40]) if cell else "an empty cell"
        name = self.names[column][:40] or column + 1
        return InputError(f"{self.path}, row {row.number}, column {name}: {value} {problem}")

    def _is_header(self, row: Row) -> bool:
        """A file that was appended to another may bring its byte order mark along."""
        if not self.has_header or row.cells[0].lstrip("\ufeff").strip() != self.names[0]:
            return False
        return row.stripped[1:] == self.names[1:]


@contextmanager
def open_table(
    path: Path,
    decimal: str | None = None,
    earlier: str | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    is_short: bool = False,
) -> Iterator[Table]:
    """`decimal` is the file's decimal mark. `earlier` is another's, for one that shows none.

    Unless they are named, the encoding is UTF-8 and the separator is told from the file.
    A table that `is_short` has lower limits.
    """
    codec = codec_of(encoding)
    try:
        with path.open("rb") as raw:
            start = raw.peek(4)
            if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError(f"{path} is a workbook or an archive: save the table as CSV")
            if start.startswith(codecs.BOM_UTF8) and codec != "utf-8-sig":
                raise InputError(f"{path} is marked as UTF-8, and its `encoding` is {encoding}")
            stream = gzip.GzipFile(fileobj=raw) if start.startswith(b"\x1f\x8b") else raw
            with io.TextIOWrapper(stream, encoding=codec) as text:
                lines = limited_lines(path, text, undecoded(path, encoding))
                lines = _few(path, lines) if is_short else lines
                yield Table(path, lines, decimal, earlier, encoding=encoding, separator=separator)
    except UnicodeError:
        raise InputError(undecoded(path, encoding)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def plain(name: str) -> str:
    """A column's name without its case, its punctuation or a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", name).casefold()


def limited_lines(path: Path | str, text: IO[str], refusal: str) -> Iterator[str]:
    """`refusal` is for text with NULs, as UTF-16 has when read as anything else."""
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
            raise InputError(refusal)
        yield line.removeprefix("\ufeff") if number == 1 else line


def _few(path: Path, lines: Iterator[str]) -> Iterator[str]:
    total = 0
    for number, line in enumerate(lines, 1):
        total += len(line)
        if total > SHORT_CHARACTERS or number > SHORT_LINES:
            raise InputError(
                f"{path} is over the limit of {size(SHORT_CHARACTERS)} or {SHORT_LINES:,} rows, "
                "unpacked and with any empty ones"
            )
        yield line


def _top(lines: Iterator[str]) -> list[str]:
    top, total = [], 0
    for line in islice(lines, _HEAD_LINES):
        top.append(line)
        if (total := total + len(line)) > _HEAD_CHARACTERS:
            break
    return top


def _is_numeric(row: Row) -> bool:
    """A number that failed counts, so that its row is refused and not dropped as a title."""
    found = (numbers.readings(cell) or numbers.is_failed(cell) for cell in row.cells)
    return 2 * sum(map(bool, found)) > row.filled
