"""Splits lines into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError

# A comma comes late, because a file with any earlier one may also have decimal commas.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}


class Row(NamedTuple):
    number: int
    """The line, from 1, which is also the row that a spreadsheet shows."""
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))

    @property
    def stripped(self) -> list[str]:
        return [cell.strip() for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.stripped))


def used_width(cells: list[str]) -> int:
    """The width up to the last cell that holds something."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def named_separator(name: str) -> str:
    """A character, or a word for one that is hard to type."""
    words = {word: mark for mark, word in SEPARATORS.items()} | {"\\t": "\t"}
    mark = words.get(name.lower(), name)
    if len(mark) != 1 or mark in '"\r\n\0' or mark.isalnum():
        raise InputError(f"the `separator` {name[:40]!r} is not one mark, such as ; or tab")
    return mark


def likeliest_separator(top: Sequence[str]) -> str:
    """The first that is in most lines, outside quotes, or else the one that is in the most."""
    bare = [re.sub(r'"[^"]*"', "q", line).strip(" \n") for line in top if line.strip()]
    counts = {mark: sum(mark in line for line in bare) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if mark != " "]
    common = [mark for mark in marks if 2 * counts[mark] > len(bare)]
    likeliest = max(marks, key=counts.__getitem__)
    if common or counts[likeliest] > 1:
        return common[0] if common else likeliest
    return " " if 2 * counts[" "] > len(bare) else likeliest if counts[likeliest] else ","


def split_rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """A quoted cell may hold line breaks, but not other rows."""
    spanned: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line.strip() if separator == " " else line

    start = 1
    try:
        for cells in csv.reader(recorded(), delimiter=separator, skipinitialspace=True):
            if len(spanned) > 1 and _joins_rows(spanned, cells, separator):
                raise _open_quote(path, start)
            yield Row(start, cells)
            start += len(spanned)
            spanned.clear()
    except csv.Error:
        raise _open_quote(path, start) from None


def _joins_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether the quote ends inside a cell or nowhere, or two of the lines are rows themselves."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    in_a_row = max(1, used_width(cells) - 1)
    return sum(line.count(separator) >= in_a_row for line in lines) > 1


def _open_quote(path: Path, row: int) -> InputError:
    return InputError(
        f"{path}, row {row}: a quote is left open, and would swallow the rows below: "
        "remove it, or double it and put the whole cell in quotes"
    )
