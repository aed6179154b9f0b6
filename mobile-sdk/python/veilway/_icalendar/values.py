"""Times and lengths as they are written, before any zone is looked up."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from icalendar import vDuration

from veilway._icalendar.components import Property

_MOMENT = re.compile(r"(\d{8})(T\d{6})?(Z?)")


class Moment(NamedTuple):
    wall: datetime
    """What the clock shows, with no zone."""
    is_date: bool
    is_utc: bool
    zone_name: str | None

    @property
    def is_floating(self) -> bool:
        return not (self.is_utc or self.zone_name)


class Length(NamedTuple):
    days: timedelta
    """Counted on the wall, so that one may have 23 or 25 hours."""
    exact: timedelta

    @property
    def total(self) -> timedelta:
        """Where the clocks do not change."""
        return self.days + self.exact


class Period(NamedTuple):
    start: Moment
    end: Moment | Length | None


def moment(text: str, source: Property) -> Moment:
    if not (match := _MOMENT.fullmatch(text.strip().upper())):
        raise source.unreadable()
    day, clock, utc = match.groups()
    try:
        wall = datetime.fromisoformat(day + (clock or ""))
    except ValueError:
        raise source.unreadable() from None
    return Moment(wall, not clock, bool(clock and utc), source.parameters.get("TZID") or None)


def length(text: str, source: Property) -> Length:
    text = text.strip().upper()
    try:
        whole, days = map(vDuration.from_ical, (text, text.partition("T")[0]))
    except ValueError:
        raise source.unreadable() from None
    return Length(days, whole - days)


def periods(sources: list[Property]) -> list[Period]:
    """The entries of lists such as RDATE's, which may each have an end."""
    found = []
    for source in sources:
        for text in filter(str.strip, source.value.split(",")):
            start, has_end, end = text.partition("/")
            read_end = length if "P" in end.upper() else moment
            found.append(Period(moment(start, source), read_end(end, source) if has_end else None))
    return found
