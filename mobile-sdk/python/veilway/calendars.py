"""Events from iCalendar files. This needs the `personal` extra."""

import os
from collections import Counter
from datetime import UTC, datetime, tzinfo

from veilway import _client
from veilway._errors import InvalidInputError, checked_arguments
from veilway._extras import needs_extra
from veilway._meet import Event
from veilway._session import Terms
from veilway._text import open_text

with needs_extra("personal"):
    from veilway._icalendar.busy import Reader
    from veilway._icalendar.components import Component, parse
    from veilway._icalendar.entries import address
    from veilway._icalendar.series import Window
    from veilway._icalendar.zones import Defaults, stated_zone

__all__ = ["Events", "read_events"]

_MAX_BYTES = 50_000_000


class Events(list[Event]):
    """The events in order, and how their file was read."""

    zone: tzinfo
    """That of all-day events."""
    floating_zone: tzinfo | None
    """That of times with no zone. None if the file is unclear, and had no such time to read."""
    owner: str | None
    """The address whose declined events take no time."""
    skipped: dict[str, int]
    """How much was left out, by reason, such as `cancelled`."""
    doubts: dict[str, int]
    """How often the file was unclear, by what was made of it."""


@checked_arguments()
def read_events(
    path: str | os.PathLike[str],
    terms: Terms,
    *,
    zone: tzinfo | None = None,
    owner: str | None = None,
    encoding: str = "utf-8",
) -> Events:
    """The times that are taken around an invitation's slots, with recurrences worked out.

    Cancelled and transparent events take no time, nor do those that `owner` declined. That is the
    calendar's name by default, if it is an address, and nobody with "".

    All-day and floating events are in `zone`. By default that is the invitation's, or for floating
    ones the file's X-WR-TIMEZONE.
    """
    period = _client.calendar_period(terms.kind, [int(slot.timestamp()) for slot in terms.slots])
    first, last = (datetime.fromtimestamp(end, UTC) for end in period)
    all_day = zone or terms.slots[0].tzinfo or UTC
    with open_text(path, encoding) as file:
        text = file.read(_MAX_BYTES + 1)
    try:
        if len(text) > _MAX_BYTES:
            raise ValueError("it is over the limit of 50 MB")
        calendars = parse(text, skipped := Counter[str]())
        defaults = Defaults(all_day, zone or _floating_zone(calendars, all_day))
        owner = _named_owner(calendars) if owner is None else address(owner) or None
        slots = terms.slots[0], terms.slots[-1]
        reader = Reader(Window(first, last), slots, defaults, owner, skipped)
        for calendar in calendars:
            reader.add(calendar)
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(f"{path} is no usable calendar: {str(error)[:200]}") from None
    events = Events(sorted(reader.events, key=lambda event: event.start))
    events.zone, events.floating_zone, events.owner = all_day, defaults.floating, owner
    events.skipped, events.doubts = dict(skipped), dict(reader.doubts)
    return events


def _floating_zone(calendars: list[Component], default: tzinfo) -> tzinfo | None:
    # vCalendar 1.0 gives its times' offset in TZ, with rules of its own for daylight saving.
    if any(calendar.all("TZ") for calendar in calendars):
        return None
    first, *others = (stated_zone(calendar) or default for calendar in calendars)
    return first if all(other == first for other in others) else None


def _named_owner(calendars: list[Component]) -> str | None:
    """Google names a person's own calendar by their address."""
    names = {address(one.value) for calendar in calendars for one in calendar.all("X-WR-CALNAME")}
    name = names.pop() if len(names) == 1 else ""
    return name if "@" in name and " " not in name else None
