"""The starts that an RRULE gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil.rrule import rrulestr

from veilway._icalendar.components import Property
from veilway._icalendar.values import Moment, moment
from veilway._icalendar.zones import DAY, exists, to_instant

_WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
_TIME_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
# `dateutil` takes any number, and would then give no start at all.
_LARGEST = {"BYMONTH": 12, "BYMONTHDAY": 31, "BYWEEKNO": 53, "BYYEARDAY": 366}


@dataclass(frozen=True)
class Rule:
    source: Property
    parts: dict[str, str]
    """All but its end."""
    count: int | None
    until: Moment | None

    def starts(self, first: Moment, zone: tzinfo, last: datetime) -> Iterator[datetime]:
        """On the wall of `zone`, from the event's `first` start up to `last`.

        With both a COUNT and an UNTIL, which is forbidden, the later end holds.
        """
        counted = 0
        for wall in self._endless(first):
            is_within_count = self.count is not None and counted < self.count
            is_endless = self.count is None and self.until is None
            if wall > last or not (is_endless or is_within_count or self._lasts(wall, first, zone)):
                return
            yield wall
            if is_within_count and self._surely_counts(wall, first, zone):
                counted += 1

    def _surely_counts(self, wall: datetime, first: Moment, zone: tzinfo) -> bool:
        """A start that some programs leave out is kept, and does not use up the COUNT."""
        filters = {name for name in self.parts if name.startswith("BY")}
        if self.parts["FREQ"] == "YEARLY" and filters == {"BYMONTHDAY"}:
            return wall.month == first.wall.month
        return first.is_date or exists(wall, zone)

    def _lasts(self, wall: datetime, first: Moment, zone: tzinfo) -> bool:
        if (until := self.until) is None:
            return False
        if until.is_date:
            return wall.date() <= until.wall.date()
        if abs(wall - until.wall) > DAY:
            return wall < until.wall
        lasts_in_utc = to_instant(wall, zone) <= until.wall.replace(tzinfo=UTC)
        if until.is_utc and not (first.is_floating or first.is_date):
            return lasts_in_utc
        if not until.is_utc and first.is_floating:
            return wall <= until.wall
        # UNTIL is not of its start's kind, so it may be meant in UTC or on the wall.
        return lasts_in_utc or wall <= until.wall

    def _endless(self, first: Moment) -> Iterator[datetime]:
        parts, start = dict(self.parts), first.wall
        if first.is_date:
            parts = {name: value for name, value in parts.items() if name not in _TIME_PARTS}
        if "BYWEEKNO" in parts and not {"BYDAY", "BYMONTHDAY", "BYYEARDAY"} & set(parts):
            parts["BYDAY"] = _WEEKDAYS[start.weekday()]
        if "BYDAY" in parts:
            parts["BYDAY"] = _alike(parts)
        try:
            # `dateutil` would count the first week's positions from the start.
            if parts["FREQ"] == "WEEKLY" and {"BYSETPOS", "BYDAY"} <= set(parts):
                start -= timedelta((start.weekday() - _WEEKDAYS.index(parts.get("WKST", "MO"))) % 7)
            text = ";".join(f"{name}={value}" for name, value in parts.items())
            yield from (wall for wall in rrulestr(text, dtstart=start) if wall >= first.wall)
        except (ValueError, IndexError, TypeError):
            raise self.source.unreadable() from None


def read_rule(source: Property) -> Rule:
    pairs = [one.partition("=") for one in "".join(source.value.upper().split()).split(";") if one]
    parts = {name: value.strip(",") for name, _, value in pairs if not name.startswith("X-")}
    if "FREQ" not in parts:
        raise ValueError(
            f"the RRULE {source.value[:40]!r} has no FREQ: export as iCalendar, not vCalendar 1.0"
        )
    if parts["FREQ"] in ("SECONDLY", "MINUTELY"):
        raise ValueError("an event repeats more often than hourly")
    until = parts.pop("UNTIL", None)
    try:
        count = int(parts.pop("COUNT", 0))
        is_sound = int(parts.get("INTERVAL", 1)) > 0 and all(
            0 < abs(int(number)) <= largest
            for name, largest in _LARGEST.items()
            for number in parts.get(name, "1").split(",")
        )
    except ValueError:
        raise source.unreadable() from None
    if not is_sound or len({name for name, _, _ in pairs}) < len(set(pairs)):
        raise source.unreadable()
    # Some programs write a COUNT of 0 or -1 for none.
    return Rule(
        source, parts, count if count > 0 else None, moment(until, source) if until else None
    )


def _alike(parts: dict[str, str]) -> str:
    """BYDAY with all days numbered or none, as `dateutil` would intersect MO with 1TU."""
    days = parts["BYDAY"].split(",")
    if parts["FREQ"] not in ("MONTHLY", "YEARLY") or all(day in _WEEKDAYS for day in days):
        return parts["BYDAY"]
    weeks = 5 if parts["FREQ"] == "MONTHLY" or "BYMONTH" in parts else 53
    numbered = [f"{at + 1}{day}" for day in days if day in _WEEKDAYS for at in range(weeks)]
    return ",".join(numbered + [day for day in days if day not in _WEEKDAYS])
