"""One calendar's time zones. Nothing here is shared with another calendar."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import cache
from io import StringIO

from dateutil.tz import tzical
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from veilway._errors import InvalidInputError
from veilway._icalendar.components import Component
from veilway._icalendar.values import Moment, periods
from veilway._meet import time_zone

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Defaults:
    """The zones of the times that name none."""

    all_day: tzinfo
    floating: tzinfo | None
    """None if the file is unclear about it."""


class Zones:
    """A few files give a time in two ways. RFC 5545 says which holds, and programs differ.

    Where `by_the_book` is false, a zone's name outweighs the file's definition of it, a TZID
    outweighs a Z, and an event in UTC repeats by the clock of X-WR-TIMEZONE.
    """

    def __init__(self, calendar: Component, defaults: Defaults, *, by_the_book: bool) -> None:
        self._defaults, self._by_the_book = defaults, by_the_book
        self._stated = stated_zone(calendar)
        self._definitions = dict[str, list[Component]]()
        for one in calendar.walk():
            if one.name == "VTIMEZONE" and (name := one.one("TZID")):
                self._definitions.setdefault(name.value.strip('"/'), []).append(one)
        self._named = cache(self._look_up)

    def of(self, moment: Moment, beside: tzinfo | None = None) -> tzinfo:
        """`beside` is the zone of the event's start, for its other times."""
        if moment.zone_name and not (moment.is_utc and self._by_the_book):
            return self._named(moment.zone_name)
        if moment.is_utc:
            return UTC
        zone = beside or (self._defaults.all_day if moment.is_date else self._defaults.floating)
        if zone is None:
            raise ValueError("it is unclear which zone its floating times are in: name the zone")
        return zone

    def instant(self, moment: Moment, beside: tzinfo | None = None) -> datetime:
        return to_instant(moment.wall, self.of(moment, beside))

    def of_repeats(self, start: Moment) -> tzinfo:
        """The zone by whose clock an event repeats."""
        if start.is_utc and not start.zone_name and not self._by_the_book:
            return self._stated or UTC
        return self.of(start)

    def _look_up(self, name: str) -> tzinfo:
        known = known_zone(name)
        try:
            texts = {_definition(one) for one in self._definitions.get(name.strip("/"), [])}
            defined = [tzical(StringIO(text)).get() for text in texts]
        except ValueError:
            defined = []
        if known and not (self._by_the_book and len(defined) == 1):
            return known
        if len(defined) > 1:
            raise ValueError(f"the time zone {name[:64]} is defined twice, and differently")
        if not defined or defined[0] is None:
            raise ValueError(
                f"the time zone {name[:64]} is unknown, and the file does not define it usably"
            )
        return defined[0]


def to_instant(wall: datetime, zone: tzinfo) -> datetime:
    """In UTC. A time that the clocks show twice is the first, and one that they skip is as if they
    had not changed."""
    as_utc = wall.replace(tzinfo=UTC)
    before = _offset(as_utc - DAY, zone)
    if (after := _offset(as_utc - before, zone)) == before:
        return as_utc - before
    return as_utc - (after if _offset(as_utc - after, zone) == after else before)


def to_wall(instant: datetime, zone: tzinfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None)


def exists(wall: datetime, zone: tzinfo) -> bool:
    """Whether the clocks ever show it."""
    # Clocks change at night, and a zone that a file defines is slow to ask.
    return time(5) <= wall.time() < time(22) or to_wall(to_instant(wall, zone), zone) == wall


def known_zone(name: str) -> tzinfo | None:
    """By its name in the tz database, perhaps after a vendor's /prefix/, or on Windows."""
    parts = name.strip("/").split("/")
    names = ["/".join(parts[at:]) for at in range(len(parts) if name.startswith("/") else 1)]
    for one in names[-4:]:
        with suppress(InvalidInputError):
            return time_zone(WINDOWS_TO_OLSON.get(one, one))
    return None


def stated_zone(calendar: Component) -> tzinfo | None:
    """The zone that a calendar says it is kept in."""
    names = {one.value for one in calendar.all("X-WR-TIMEZONE")}
    return known_zone(names.pop()) if len(names) == 1 else None


def _offset(instant: datetime, zone: tzinfo) -> timedelta:
    return to_wall(instant, zone) - instant.replace(tzinfo=None)


def _definition(zone: Component) -> str:
    """A VTIMEZONE, in the plain form that `tzical` takes."""
    lines = ["BEGIN:VTIMEZONE", "TZID:zone"]
    for part in zone.children:
        lines.append(f"BEGIN:{part.name}")
        for name in ("TZOFFSETFROM", "TZOFFSETTO"):
            lines += [f"{name}:{one.value}" for one in part.all(name)]
        for name in ("DTSTART", "RDATE"):
            starts = (one.start.wall for one in periods(part.all(name)))
            lines += [f"{name}:{start.isoformat()}" for start in starts]
        for rule in part.values("RRULE"):
            if "FREQ=YEARLY" not in rule or re.search(r"INTERVAL=0+\b", rule):
                raise ValueError("the clocks change by no yearly rule")
            # `tzical` reads UNTIL on the wall, and would lose the last change east of Greenwich.
            lines.append("RRULE:" + re.sub(r"(UNTIL=\d{8})\w*", r"\1T235959", rule))
        lines.append(f"END:{part.name}")
    return "\n".join([*lines, "END:VTIMEZONE"])
