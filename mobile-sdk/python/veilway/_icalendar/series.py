"""The instances of the events that share a UID: repeated, excluded, moved and revised."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple

from veilway._icalendar.entries import Entry
from veilway._icalendar.lengths import LATEST, Measured, length_between, length_of, rough_length
from veilway._icalendar.values import Moment, Period
from veilway._icalendar.zones import DAY, Zones, to_instant, to_wall
from veilway._meet import Place

_MAX_STEPS = 5_000_000
_NONE = timedelta()
# More than any two zones differ, so that times can be compared before their zones are known.
_SLACK = 2 * DAY


class Instance(NamedTuple):
    start: datetime
    end: datetime
    place: Place | None
    why_free: str | None
    doubt: str | None


class _Shift(NamedTuple):
    """From an instance on, all are moved as `entry` is."""

    since: datetime
    by: timedelta
    entry: Entry


@dataclass
class Window:
    """The period that is read."""

    first: datetime
    last: datetime
    steps: int = 0
    """Those taken through rules so far, most of them before the period."""

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return start < self.last and (end > self.first or start >= self.first)

    def is_near(self, wall: datetime, reach: timedelta) -> bool:
        is_early = self.first.replace(tzinfo=None) - wall > reach + _SLACK
        return not is_early and wall - self.last.replace(tzinfo=None) <= reach + _SLACK

    def step(self) -> None:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise ValueError(f"its events repeat over {_MAX_STEPS:,} times up to this period")


def instances(entries: list[Entry], zones: Zones, window: Window) -> Iterator[Instance]:
    """Those that overlap the window. The ones that take no time say why."""
    if not any(_may_bear(entry, window) for entry in entries):
        return
    groups = dict[datetime | None, list[Entry]]()
    for entry in entries:
        groups.setdefault(entry.replaces and _identity(entry.replaces, zones), []).append(entry)
    # Only a higher SEQUENCE revises. Entries with the same one all hold.
    revised = set[Entry]()
    for group in groups.values():
        latest = max(entry.sequence for entry in group)
        revised.update(entry for entry in group if entry.sequence < latest)
    changes = [entry for entry in entries if entry.replaces and entry not in revised]
    inherited = [rule.source for entry in groups.get(None, []) for rule in entry.rules]

    for entry in entries:
        if entry.replaces is None:
            found = _Series(entry, zones, window).instances(changes)
        # Some programs copy the series' rule to each moved instance.
        elif any(rule.source not in inherited for rule in entry.rules):
            doubt = "a moved instance has a rule of its own, so repeats by it"
            repeats = _Series(entry, zones, window).instances([])
            found = (one._replace(doubt=doubt) for one in repeats)
        else:
            model = entry if entry.ends else groups.get(None, [entry])[0]
            zone = zones.of(entry.start)
            found = iter([_instance(entry, entry.start.wall, zone, length_of(model, zones))])
        for one in found:
            if window.overlaps(one.start, one.end):
                yield one._replace(why_free="revised") if entry in revised else one


class _Series:
    """One entry's instances. Starts are on the wall of the zone that it repeats in."""

    def __init__(self, entry: Entry, zones: Zones, window: Window) -> None:
        self._entry, self._zones, self._window = entry, zones, window
        self._own_zone = zones.of(entry.start)
        self._zone = zones.of_repeats(entry.start) if entry.rules else self._own_zone
        self._first = entry.start._replace(wall=self._wall(entry.start))

    def instances(self, changes: list[Entry]) -> Iterator[Instance]:
        entry, zones = self._entry, self._zones
        replaced = {one: self._named(one.replaces) for one in changes if one.replaces}
        gone = {*replaced.values(), *map(self._named, entry.excluded)}
        days_gone = {one.wall.date() for one in entry.excluded if one.is_date}
        shifts = sorted(
            (
                _Shift(since, self._wall(one.start) - since, one)
                for one, since in replaced.items()
                if one.replaces_later_ones and since
            ),
            key=lambda shift: shift.since,
        )
        lengths = {
            one.entry: length_of(one.entry if one.entry.ends else entry, zones) for one in shifts
        }
        lengths[entry] = length_of(entry, zones)
        reach = max(abs(one.length.total) for one in lengths.values())
        lead = max((abs(shift.by) for shift in shifts), default=_NONE)

        for wall, own in self._starts(reach + lead, lead).items():
            if wall in gone or wall.date() in days_gone:
                continue
            shift = next((one for one in reversed(shifts) if one.since < wall), None)
            source, by = (shift.entry, shift.by) if shift else (entry, _NONE)
            length = (
                length_between(own.start, own.end, zones) if own and own.end else lengths[source]
            )
            if own and not shift and not own.start.is_date:
                # Its own zone tells apart the two times that a clock shows twice.
                yield _instance(source, own.start.wall, zones.of(own.start, self._zone), length)
            else:
                yield _instance(source, wall + by, self._zone, length)

    def _starts(self, reach: timedelta, lead: timedelta) -> dict[datetime, Period | None]:
        """Those near the window, with the DTSTART or the RDATE that gave each."""
        starts, window = dict[datetime, Period | None](), self._window
        last = window.last.replace(tzinfo=None) + lead + _SLACK
        for rule in self._entry.rules:
            for wall in rule.starts(self._first, self._zone, last):
                window.step()
                if window.is_near(wall, reach):
                    starts[wall] = None
        for one in [Period(self._entry.start, None), *self._entry.added]:
            if window.is_near(one.start.wall, max(reach, rough_length(one.start, [one.end]))):
                wall = self._wall(one.start)
                if one.start.is_date:
                    wall = datetime.combine(wall, self._first.wall.time())
                starts[wall] = one
        return starts

    def _wall(self, moment: Moment) -> datetime:
        zone = self._zones.of(moment, self._zone)
        if moment.is_date or zone is self._zone:
            return moment.wall
        return to_wall(to_instant(moment.wall, zone), self._zone)

    def _named(self, moment: Moment) -> datetime | None:
        """The start that an EXDATE or a RECURRENCE-ID names. One that names none frees nothing."""
        wall = self._wall(moment)
        if not self._first.is_date:
            return None if moment.is_date else wall
        # Exchange names a day by its midnight, in the owner's zone or converted to UTC.
        return next((one for one in (moment.wall, wall) if one.time() == time()), None)


def _may_bear(entry: Entry, window: Window) -> bool:
    repeats = entry.rules or entry.added or entry.replaces_later_ones
    return bool(repeats) or window.is_near(entry.start.wall, rough_length(entry.start, entry.ends))


def _identity(moment: Moment, zones: Zones) -> datetime:
    return moment.wall if moment.is_floating else zones.instant(moment)


def _instance(entry: Entry, wall: datetime, zone: tzinfo, measured: Measured) -> Instance:
    length, doubt = measured
    start = to_instant(wall, zone)
    days = min(length.days, LATEST - wall)
    end = (to_instant(wall + days, zone) if days else start) + length.exact
    if end < start:
        start, end = end, (to_instant(wall + DAY, zone) if entry.start.is_date else start)
    if start == end:
        doubt = "has no length, so takes no slot"
    return Instance(start, end, entry.place, entry.why_free, doubt)
