"""Numbers in any common spelling. One that could be read two ways follows the rest of its file."""

import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?")
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[.,])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d*)?"
)
_CLEANED = str.maketrans({"−": "-", "–": "-", **dict.fromkeys(" \xa0\u202f'\u2019")})
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_UNIT = re.compile(r"(dbm|db|m|°)$")
_FAILED = re.compile(r"#[a-z/0]+[!?]|#?n/?a|nan|null|[+-]?inf(inity)?", re.IGNORECASE)
_MAX_LENGTH = 50


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it could have been written with."""
    text = _UNIT.sub("", _narrow(cell).strip().lower()).translate(_CLEANED)
    found: dict[str, float] = {}
    if len(text) > _MAX_LENGTH:
        return found
    if _PLAIN.fullmatch(text):
        marks = [mark for mark in ".," if mark in text] or [".", ","]
        found = dict.fromkeys(marks, float(text.replace(",", ".")))
    if grouped := _GROUPED.fullmatch(text):
        mark = "." if grouped["group"] == "," else ","
        found[mark] = float(text.replace(grouped["group"], "").replace(",", "."))
    return found


def is_failed(cell: str) -> bool:
    """Whether the cell is what a spreadsheet or a program writes for a number that it lacks."""
    return bool(_FAILED.fullmatch(cell.strip()))


def _narrow(cell: str) -> str:
    """Full-width digits and signs, as East Asian keyboards type them."""
    return cell if cell.isascii() else cell.translate(_FULL_WIDTH)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one mark that the cells show to be in use, if there is one."""
    possible = (readings(cell) for cell in cells if "." in cell or "," in cell)
    shown = {next(iter(marks)) for marks in possible if len(marks) == 1}
    return shown.pop() if len(shown) == 1 else None
