"""Dates with times of day, in any common spelling."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

_NUMERIC = re.compile(
    r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4}),?[ "
    r"T]+(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)? ?([AP]M)?",
    re.IGNORECASE,
)
_MAX_LENGTH = 60


class AmbiguousDateError(ValueError):
    """Either of the first two numbers may be the month."""


def shows_day_first(cell: str) -> bool | None:
    """Whether the day comes before the month, if the cell settles that or has no such doubt."""
    match = _NUMERIC.fullmatch(cell.strip())
    if match is None or len(match[1]) == 4:
        return False if parse(cell, None) else None
    if match[2] == "." or int(match[1]) > 12:
        return True
    return False if int(match[3]) > 12 else None


def parse(cell: str, day_first: bool | None) -> datetime | None:
    """None if the cell is no date with a time. It is naive unless it gives its offset."""
    text = cell.strip()
    with suppress(ValueError, OverflowError):
        if text.isdigit():
            scale = {10: 1, 13: 1_000}.get(len(text))
            return datetime.fromtimestamp(int(text) / scale, UTC) if scale else None
        if ":" in text and len(text) <= _MAX_LENGTH and text[4:5] == "-":
            return datetime.fromisoformat(text.replace(" UTC", "Z"))
    if match := _NUMERIC.fullmatch(text):
        return _numeric(match, day_first)
    # With its month in words and its year in full, a date can be read only one way.
    if len(text) <= _MAX_LENGTH and re.search(
        r"(?=.*[A-Za-z]{3})(?=.*\d{4}).*\d:\d\d( ?[AP]M)?$", text, re.I
    ):
        with suppress(ValueError, OverflowError):
            return parser.parse(text)
    return None


def _numeric(match: re.Match[str], day_first: bool | None) -> datetime | None:
    first, second, third, hour, minute, seconds = (int(match[at] or 0) for at in (1, 3, 4, 5, 6, 7))
    if len(match[1]) == 4:
        year, month, day = first, second, third
    elif day_first is None and first != second:
        raise AmbiguousDateError
    else:
        year = third if third >= 100 else 2000 + third
        month, day = (second, first) if day_first else (first, second)
    if match[8]:
        hour = hour % 12 + (12 if match[8].upper() == "PM" else 0)
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, seconds)
    return None
