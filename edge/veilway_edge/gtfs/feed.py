"""A feed's files, zipped or in a folder, also after a spreadsheet has saved them."""

import csv
import re
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path

from veilway_files import InputError
from veilway_files.encodings import codec_of, undecoded
from veilway_files.table import limited_lines

from veilway_edge.fares import quoted
from veilway_edge.gtfs.columns import FARE_TABLES, unknown_columns
from veilway_edge.gtfs.layout import folder_in_zip, folder_on_disk

_MAX_TITLE_ROWS = 20
_MAX_ROWS = 2_000_000

_Entry = Path | zipfile.Path


class Record(dict[str, str]):
    """A row. A column that the file lacks is empty."""

    place = ""

    def __missing__(self, _column: str) -> str:
        return ""

    def fault(self, column: str, problem: str) -> InputError:
        return InputError(f"{self.place}, column {column}: {self[column][:40]!r} {problem}")

    def money(self, column: str) -> Decimal:
        """Three digits after a comma may be thousands, and are refused."""
        if not re.fullmatch(
            r"-?(?=.*\d)\d{0,12}(\.\d{0,9}([eE][+-]?0?\d)?|,\d{1,2})?", self[column]
        ):
            raise self.fault(column, "is not an amount, such as 2.50")
        return Decimal(self[column].replace(",", "."))

    def count(self, column: str) -> int | None:
        if not re.fullmatch(r"(-?\d{1,9}(\.0+)?)?", self[column]):
            raise self.fault(column, "is not a whole number")
        return int(float(self[column])) if self[column] else None

    def choice(self, column: str, highest: int) -> int:
        """An empty cell is 0. A value from a later GTFS must not pass for a known one."""
        if not 0 <= (value := self.count(column) or 0) <= highest:
            raise self.fault(column, f"is not from 0 to {highest}")
        return value

    def day(self, column: str) -> date:
        try:
            return date.fromisoformat(self[column])
        except ValueError:
            raise self.fault(column, "is not a date, such as 20260823") from None

    def seconds(self, column: str, default: int) -> int:
        match = re.fullmatch(r"(\d{1,2}):(\d\d)(?::(\d\d))?", self[column])
        if self[column] and not match:
            raise self.fault(column, "is not a time, such as 08:30:00")
        return 3600 * int(match[1]) + 60 * int(match[2]) + int(match[3] or 0) if match else default


class Feed:
    def __init__(self, folder: _Entry, source: str, encoding: str | None) -> None:
        self.source, self._encoding = source, encoding
        self.notes: dict[str, str] = {}
        """For each file that is not as GTFS has it, how it was read."""
        self.unknown_columns: set[str] = set()
        """In the fare tables read so far, those that may bear on a price."""
        # Sorted so that .txt wins over .csv.
        entries: list[_Entry] = list(folder.iterdir())
        named = sorted(entries, key=lambda one: one.name.lower())
        self._files = {
            one.name.lower()[:-4]: one
            for one in named
            if one.name.lower().endswith((".txt", ".csv"))
        }

    def has(self, name: str) -> bool:
        return name in self._files

    def inspect(self, name: str, *required: str) -> None:
        """Reads a fare table that pricing has no use for, only for its unknown columns."""
        deque(self.rows(name, *required), maxlen=0)

    def rows(self, name: str, *required: str, limit: int = _MAX_ROWS) -> Iterator[Record]:
        """Nothing for a file that is missing or empty."""
        if name not in self._files:
            return
        source = f"{self.source}, {self._files[name].name}"
        refusal, empty = undecoded(source, self._encoding), 0
        try:
            with self._files[name].open("r", encoding=codec_of(self._encoding)) as text:
                lines = limited_lines(source, text, refusal)
                header, separator, skipped = _header(lines, required, source)
                if name in FARE_TABLES:
                    header = _distinct(header, source)
                reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
                for cells in reader:
                    if reader.line_num > limit:
                        raise InputError(f"{source} has over {limit:,} rows")
                    record = Record(zip(header, map(str.strip, cells), strict=False))
                    record.place = f"{source}, row {skipped + reader.line_num}"
                    if any(map(str.strip, cells[len(header) :])):
                        raise InputError(f"{record.place}: it has more cells than the header")
                    if any(record.values()):
                        for column in required:
                            if not record[column]:
                                raise record.fault(column, "is empty")
                        # A row that ends early still has each of the header's columns.
                        record.update(dict.fromkeys(header[len(cells) :], ""))
                        if name in FARE_TABLES:
                            self.unknown_columns.update(unknown_columns(name, record))
                        yield record
                    else:
                        empty += 1
                self._note(name, separator, skipped, empty)
        except UnicodeError:
            raise InputError(refusal) from None
        except (csv.Error, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InputError(f"{source} cannot be read: {error}") from None

    def _note(self, name: str, separator: str, header_line: int, empty: int) -> None:
        traits = {
            f"is separated by {separator!r}": separator != ",",
            f"has its header in row {header_line}": header_line > 1,
            f"had {empty:,} of its rows dropped as empty": empty,
        }
        if found := [trait for trait, holds in traits.items() if holds]:
            self.notes[name] = f"{self._files[name].name} {', and '.join(found)}."


@contextmanager
def open_feed(path: Path, source: str, encoding: str | None) -> Iterator[Feed]:
    with ExitStack() as stack:
        folder: _Entry
        if path.is_dir():
            folder = folder_on_disk(path, source)
        else:
            try:
                archive = stack.enter_context(zipfile.ZipFile(path))
            except zipfile.BadZipFile as error:
                raise InputError(f"{source} cannot be read: {error}") from None
            folder = zipfile.Path(archive, folder_in_zip(archive, source))
        yield Feed(folder, source, encoding)


def _distinct(header: list[str], source: str) -> list[str]:
    """A row keeps one cell for each name, so no two columns may share one."""
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source} has two columns named {quoted(repeated[0])}")
    return names


def _header(
    lines: Iterator[str], required: tuple[str, ...], source: str
) -> tuple[list[str], str, int]:
    """The columns, their separator, and the header's line."""
    is_empty = True
    for number, line in enumerate(islice(lines, _MAX_TITLE_ROWS), 1):
        separator = max(",;\t|", key=line.count)
        names = [name.strip().strip('"').lower() for name in line.split(separator)]
        if set(required) <= set(names):
            return names, separator, number
        is_empty = is_empty and not line.strip()
    if not is_empty:
        raise InputError(f"{source} needs a header with {', '.join(required)}")
    return [], ",", 0
