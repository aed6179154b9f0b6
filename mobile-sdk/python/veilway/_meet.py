"""Events, places and slots."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from veilway._errors import InvalidInputError

Place = tuple[float, float]
"""A latitude and a longitude."""

_MAX_DAYS = 92


@dataclass(frozen=True)
class Event:
    """A time that is taken. With no place, it is at home."""

    start: datetime
    end: datetime
    place: Place | None = None

    def __post_init__(self) -> None:
        if self.start.tzinfo is None or self.end.tzinfo is None:
            raise InvalidInputError("an event's start and end need a time zone")


@dataclass(frozen=True)
class Area:
    """Where a meeting may be, and how fast people move there along a grid of streets."""

    south_west: Place
    north_east: Place
    km_per_hour: int = 15


@dataclass(frozen=True)
class Meeting:
    """For each side, whether it is near their next appointment, or else near their last."""

    start: datetime
    host_near_next: bool
    guest_near_next: bool


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidInputError(f"{name[:64]!r} is no time zone, such as Europe/Berlin") from None


def day_slots(
    first: date, last: date, zone: ZoneInfo, hours: tuple[time, time], minutes: int
) -> list[tuple[int, int]]:
    """Each day's start, in minutes after the one before, and its slots. An end that is not after
    the start is on the next day, and a day on which the clocks change has its true length."""
    if not (
        0 <= (last - first).days < _MAX_DAYS
        and first.year > 1970
        and last.year < 3000
        and minutes > 0
    ):
        raise InvalidInputError(
            f"give 1 to {_MAX_DAYS} days in order, and slots of a minute or more"
        )
    days, before = [], 0
    for day in (first + timedelta(number) for number in range((last - first).days + 1)):
        last_day = day + timedelta(hours[1] <= hours[0])
        start, end = (
            int(datetime.combine(*pair, zone).timestamp()) // 60
            for pair in ((day, hours[0]), (last_day, hours[1]))
        )
        days.append((start - before, max(0, end - start) // minutes))
        before = start
    return days
