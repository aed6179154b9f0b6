"""What one VEVENT says."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from veilway._icalendar.components import Component
from veilway._icalendar.rules import Rule, read_rule
from veilway._icalendar.values import Length, Moment, Period, length, moment, periods
from veilway._meet import Place


@dataclass(frozen=True, eq=False)
class Entry:
    start: Moment
    ends: list[Moment | Length]
    """Its DTEND and its DURATION."""
    rules: list[Rule]
    added: list[Period]
    excluded: list[Moment]
    replaces: Moment | None
    """The start of the series' instance that it stands in for."""
    replaces_later_ones: bool
    sequence: int
    why_free: str | None
    place: Place | None


def read_entry(event: Component, owner: str | None, skipped: Counter[str]) -> Entry | None:
    """None for one that has no time and needs none."""
    why_free, replaces = _why_free(event, owner), event.one("RECURRENCE-ID")
    start, end, duration = (
        event.one("DTSTART") or replaces,
        event.one("DTEND"),
        event.one("DURATION"),
    )
    if start is None:
        if why_free is None:
            raise ValueError("an event has no DTSTART, and is not cancelled")
        skipped[why_free] += 1
        return None
    ends = list[Moment | Length]()
    ends += [moment(end.value, end)] if end else []
    ends += [length(duration.value, duration)] if duration else []
    place = _place(event)
    if event.all("GEO") and not place:
        skipped["unreadable place"] += 1
    if event.all("EXRULE"):
        skipped["EXRULE"] += 1
    first = moment(start.value, start)
    if first.is_floating and not first.is_date and ends and isinstance(ends[0], Moment):
        first = first._replace(zone_name=ends[0].zone_name, is_utc=ends[0].is_utc)
    return Entry(
        start=first,
        ends=ends,
        rules=[read_rule(one) for one in event.all("RRULE")],
        added=periods(event.all("RDATE")),
        excluded=[one.start for one in periods(event.all("EXDATE"))],
        replaces=moment(replaces.value, replaces) if replaces else None,
        replaces_later_ones=(
            replaces is not None and replaces.parameters.get("RANGE", "").upper() == "THISANDFUTURE"
        ),
        sequence=max((int(one) for one in event.values("SEQUENCE") if one.isdecimal()), default=0),
        why_free=why_free,
        place=place,
    )


def address(text: str) -> str:
    return text.strip().lower().removeprefix("mailto:")


def _why_free(event: Component, owner: str | None) -> str | None:
    if event.values("STATUS") == {"CANCELLED"}:
        return "cancelled"
    is_busy_in_outlook = {"BUSY", "OOF"} & event.values("X-MICROSOFT-CDO-BUSYSTATUS")
    if event.values("TRANSP") == {"TRANSPARENT"} and not is_busy_in_outlook:
        return "transparent"
    answers = {
        one.parameters.get("PARTSTAT", "").upper()
        for one in event.all("ATTENDEE")
        if owner in (address(one.value), address(one.parameters.get("EMAIL", one.value)))
    }
    return "declined" if answers == {"DECLINED"} else None


def _place(event: Component) -> Place | None:
    with suppress(ValueError):
        if geo := event.one("GEO"):
            latitude, longitude = map(float, geo.value.split(";"))
            if abs(latitude) <= 90 and abs(longitude) <= 180:
                return latitude, longitude
    return None
