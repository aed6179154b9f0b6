"""Users' text in a table that a spreadsheet may open."""

import re

_STARTS_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def escape(text: str) -> str:
    """Puts an apostrophe before what could be taken for a formula."""
    return f"'{text}" if _STARTS_FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _STARTS_FORMULA.match(cell) else cell
