"""One calendar's busy time, and a count of all else."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from veilway._icalendar.components import Component
from veilway._icalendar.entries import Entry, read_entry
from veilway._icalendar.series import Instance, Window, instances
from veilway._icalendar.values import Length, Moment, periods
from veilway._icalendar.zones import Defaults, Zones
from veilway._meet import Event

_MAX_EVENTS = 200_000
_TWO_WAYS = "its zone can be read in two ways, so takes both times"
_OTHER_KINDS = {"VTODO": "to-do", "VJOURNAL": "journal entry"}


@dataclass
class Reader:
    window: Window
    slots: tuple[datetime, datetime]
    """The first one's start, and the last one's."""
    defaults: Defaults
    owner: str | None
    skipped: Counter[str]
    doubts: Counter[str] = field(default_factory=Counter)
    events: list[Event] = field(default_factory=list)

    def add(self, calendar: Component) -> None:
        strict, lax = (Zones(calendar, self.defaults, by_the_book=one) for one in (True, False))
        series = dict[object, list[Entry]]()
        for component in calendar.walk():
            if component.name == "VEVENT":
                if entry := read_entry(component, self.owner, self.skipped):
                    uid = tuple(one.value for one in component.all("UID"))
                    series.setdefault(uid or entry, []).append(entry)
            elif component.name == "VFREEBUSY":
                self._take(list(self._free_busy(component, strict)))
            elif component.name in _OTHER_KINDS:
                self.skipped[_OTHER_KINDS[component.name]] += 1
            elif component.name == "VAVAILABILITY":
                raise ValueError("it has a VAVAILABILITY, whose busy time is not read")
            elif component.name not in ("STANDARD", "DAYLIGHT") and component.all("DTSTART"):
                self.skipped["unknown component"] += 1
        for entries in series.values():
            found, others = (
                list(islice(instances(entries, zones, self.window), _MAX_EVENTS + 1))
                for zones in (strict, lax)
            )
            times = {(one.start, one.end) for one in found if not one.why_free}
            others = [one for one in others if (one.start, one.end) not in times]
            self._take(
                found + [one._replace(doubt=_TWO_WAYS) for one in others if not one.why_free]
            )

    def _take(self, found: list[Instance]) -> None:
        if len(self.events) + len(found) > _MAX_EVENTS:
            raise ValueError(f"it has over {_MAX_EVENTS:,} events in this period")
        for one in dict.fromkeys(found):
            if one.why_free:
                self.skipped[one.why_free] += 1
                continue
            self.events.append(Event(one.start, one.end, one.place))
            if one.doubt:
                self.doubts[one.doubt] += 1

    def _free_busy(self, component: Component, zones: Zones) -> Iterator[Instance]:
        def instant(moment: Moment) -> datetime:
            return zones.instant(moment, UTC)

        for source in component.all("FREEBUSY"):
            # A type that is not known counts as busy.
            is_free = source.parameters.get("FBTYPE", "").upper() == "FREE"
            for first, last in periods([source]):
                if last is None or first.is_floating:
                    raise source.unreadable()
                start = instant(first)
                end = start + last.total if isinstance(last, Length) else instant(last)
                start, end = sorted((start, end))
                if self.window.overlaps(start, end):
                    yield Instance(start, end, None, "transparent" if is_free else None, None)
        since, until = (periods(component.all(name)) for name in ("DTSTART", "DTEND"))
        starts_late = any(instant(one.start) > self.slots[0] for one in since)
        if starts_late or any(instant(one.start) <= self.slots[1] for one in until):
            self.doubts["a VFREEBUSY covers only some slots, and the others show as free"] += 1
