"""How long an event lasts."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from veilway._icalendar.entries import Entry
from veilway._icalendar.values import Length, Moment
from veilway._icalendar.zones import DAY, Zones, exists

_NONE = timedelta()
# An end in 9999 stands for none, and has no room for an offset.
LATEST = datetime(9000, 1, 1)


class Measured(NamedTuple):
    length: Length
    doubt: str | None = None


def length_of(entry: Entry, zones: Zones) -> Measured:
    found = [length_between(entry.start, end, zones) for end in entry.ends]
    if not found:
        return Measured(Length(DAY if entry.start.is_date else _NONE, _NONE))
    longest = max(found, key=lambda one: abs(one.length.total))
    if len({one.length.total for one in found}) > 1:
        return Measured(longest.length, "DTEND and DURATION differ, so the longer holds")
    return longest


def length_between(start: Moment, end: Moment | Length, zones: Zones) -> Measured:
    zone = zones.of(start)
    if isinstance(end, Length):
        length = end
    elif start.is_date and end.is_date:
        length = Length(end.wall - start.wall, _NONE)
    else:
        if end.is_date and end.wall.date() == start.wall.date():
            end = end._replace(wall=end.wall + DAY)
        end = end._replace(wall=min(end.wall, LATEST))
        exact = zones.instant(end, zone) - zones.instant(start)
        # A start that the clocks skip moves on by an hour, which must not shorten the whole series.
        if zones.of(end, zone) is zone and not exists(start.wall, zone):
            exact = end.wall - start.wall
        length = Length(_NONE, exact)
    if start.is_date and not length.total:
        return Measured(Length(DAY, _NONE), "ends on the day it starts, so takes that day")
    if length.total < _NONE:
        return Measured(length, "ends before it starts, so takes the time between")
    return Measured(length)


def rough_length(start: Moment, ends: Iterable[Moment | Length | None]) -> timedelta:
    """The longest length, whatever the zones."""
    lengths = (
        end.wall - start.wall if isinstance(end, Moment) else end.total for end in ends if end
    )
    return max(map(abs, lengths), default=_NONE)
