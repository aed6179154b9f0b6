"""Dates with times of day, in any common spelling."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

_NUMERIC = re.compile(
    r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4}),?[\sT]+"
    r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?\s?([AP]M)?",
    re.IGNORECASE,
)
_IN_WORDS = re.compile(r"(?=.*[A-Za-z]{3})(?=.*\d{4}).*\d:\d\d(\s?[AP]M)?$", re.IGNORECASE)
_EPOCH = re.compile(r"(?:(\d{10})|(\d{13}))(?:\.\d+)?")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?(\s?[AP]M)?", re.IGNORECASE)
_MIDNIGHT = re.compile(r"[\sT]+(0?0:00(:00(\.0+)?)?|12:00(:00)?\s?AM)$", re.IGNORECASE)
_OFFSET = r"(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
_WITH_OFFSET = re.compile(
    rf"(?P<rest>.*:\d\d(\.\d+)?(\s?[AP]M)?)\s?(?=\S)(Z|UTC|GMT)?({_OFFSET})?", re.IGNORECASE
)
_UNIVERSAL = re.compile(rf"((?<![a-z])|(?<=time))(utc|gmt)(?![a-z])\s?({_OFFSET})?")
_MAX_LENGTH = 60


class AmbiguousDateError(ValueError):
    """Either of the first two numbers may be the month."""


def parse(cell: str, day_first: bool | None) -> datetime | None:
    """None if the cell is no date with a time. It is naive unless it gives its offset."""
    text = cell.strip()
    if len(text) > _MAX_LENGTH:
        return None
    if text[4:5] == "-" and ":" in text:
        try:
            return datetime.fromisoformat(text.replace(" UTC", "Z"))
        except ValueError:
            pass
    if match := _NUMERIC.fullmatch(text):
        return _numeric(match, day_first)
    if match := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1 if match[1] else 1_000), UTC)
    # Taken off here, as dateutil gives GMT+2 the sign that it has in POSIX.
    if match := _WITH_OFFSET.fullmatch(text):
        moment = parse(match["rest"], day_first)
        return moment and moment.replace(tzinfo=_offset(match))
    # With its month in words and its year in full, a date can be read only one way.
    if _IN_WORDS.match(text):
        with suppress(ValueError, OverflowError):
            return parser.parse(text)
    return None


def is_moment(cell: str) -> bool:
    """Whether it is a date with a time, in either order of the day and the month."""
    return bool(parse(cell, False) or parse(cell, True))


def is_clock(cell: str) -> bool:
    """Whether it is a time of day alone."""
    return bool(_CLOCK.fullmatch(cell.strip()))


def is_date(cell: str) -> bool:
    """Whether it is a date alone, which a database may have written with midnight."""
    return ":" not in _MIDNIGHT.sub("", cell.strip()) and is_moment(join(cell, "00:00"))


def join(date: str, clock: str) -> str:
    return f"{_MIDNIGHT.sub('', date.strip())} {clock.strip()}"


def shows_day_first(cell: str) -> bool | None:
    """Whether the day comes before the month, if the cell settles that."""
    match = _NUMERIC.match(cell.strip())
    if match is None or len(match[1]) == 4:
        return None
    if int(match[3]) > 12:
        return False
    return True if match[2] == "." or int(match[1]) > 12 else None


def zone_in(name: str) -> tzinfo | None:
    """The zone that a column's name gives, as in `start_utc` or `Start (Europe/Vienna)`.

    An abbreviation such as CST stands for several zones, and so gives none.
    """
    if match := re.search(r"[A-Z][A-Za-z]+(/[A-Z][\w+-]+)+", name):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(match[0])
    match = _UNIVERSAL.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return _offset(match) if match else None


def _offset(match: re.Match[str]) -> timezone:
    span = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return timezone(-span if match["sign"] == "-" else span)


def _numeric(match: re.Match[str], day_first: bool | None) -> datetime | None:
    first, second, third, hour, minute = map(int, match.group(1, 3, 4, 5, 6))
    if len(match[1]) == 4:
        year, month, day = first, second, third
    elif day_first is None and first != second:
        raise AmbiguousDateError
    else:
        year = third if third >= 100 else 2000 + third
        month, day = (second, first) if day_first else (first, second)
    if match[8]:
        hour = hour % 12 + (12 if match[8].upper() == "PM" else 0)
    try:
        return datetime(year, month, day, hour, minute, int(match[7] or 0))
    except ValueError:
        return None
