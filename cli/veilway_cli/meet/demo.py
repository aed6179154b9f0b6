"""`veilway demo meet`."""

import random
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
import veilway
from veilway.calendars import read_events
from veilway_files import InputError
from veilway_files.wording import some

from veilway_cli.meet import report
from veilway_cli.pair import Pair, Result, pair_command, require_plain, save, triples_option
from veilway_cli.stage import Stage
from veilway_cli.terminal import say

_DAY = click.DateTime(["%Y-%m-%d"])
_TOWN = (48.15, 16.30, 48.25, 16.45)


def _hours(text: str) -> tuple[time, time]:
    try:
        start, end = (
            datetime.strptime(part.strip().replace("24:", "0:"), "%H:%M").time()
            for part in text.split("-")
        )
    except ValueError:
        raise click.BadParameter("give two times, such as 08:00-22:00") from None
    return start, end


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise click.BadParameter("give a time zone, such as Europe/Berlin") from None


@click.option("--from", "first", type=_DAY, help="The first day.  [default: today]")
@click.option("--to", "last", type=_DAY, help="The last day.  [default: six days later]")
@click.option("--zone", default="UTC", show_default=True, help="That of the days and the hours.")
@click.option("--hours", type=_hours, default="08:00-22:00", show_default=True, metavar="FROM-TO")
@click.option("--minutes", default=15, show_default=True, help="The length of a slot.")
@click.option(
    "--area",
    "corners",
    type=float,
    nargs=4,
    metavar="S W N E",
    help="Also find the slot with the least travel in this box.",
)
@click.option(
    "--home",
    "homes",
    type=float,
    nargs=2,
    multiple=True,
    metavar="LAT LON",
    help="With --area: once for each side.",
)
@click.option(
    "--own-zone",
    "zones",
    type=_zone,
    multiple=True,
    metavar="ZONE",
    help="That of all-day and floating events. Once, or once for each side.",
)
@click.option(
    "--owner",
    "owners",
    multiple=True,
    metavar="ADDRESS",
    help="Whose declined events are free. Once for each side.  [default: the calendar's name]",
)
@click.option(
    "--encoding", "encodings", multiple=True, help="Once, or once for each side.  [default: utf-8]"
)
@triples_option
def _play(
    stage: Stage,
    files: list[Path],
    *,
    first: datetime | None = None,
    last: datetime | None = None,
    corners: tuple[float, float, float, float] | None = None,
    homes: tuple[tuple[float, float], ...] = (),
    zones: tuple[tzinfo, ...] = (),
    owners: tuple[str, ...] = (),
    encodings: tuple[str, ...] = (),
    quiet: bool,
    **terms: Any,
) -> Result:
    """Find the slots that two iCalendar FILES both have free."""
    start = first.date() if first else date.today()
    days = start, last.date() if last else start + timedelta(6)
    if len(owners) not in (0, 2) or max(len(zones), len(encodings)) > 2:
        raise InputError("give --owner for each side, and --own-zone and --encoding at most twice")
    is_sample = not files
    if is_sample:
        files = save(stage, [_calendar(start, seed) for seed in (1, 2)])
        corners, homes = corners or _TOWN, homes or ((48.16, 16.31), (48.24, 16.44))
    if len(homes) != (2 if corners else 0):
        raise InputError("--area goes with --home, which is given once for each side")

    pair = Pair(stage, lambda client: client.invite_meet(*days, **terms))
    diaries = [
        read_events(
            path,
            pair.terms,
            zone=zones[end] if zones else None,
            owner=owners[end] if owners else None,
            encoding=encodings[end] if encodings else "utf-8",
        )
        for path, end in zip(files, (0, -1), strict=True)
    ]
    if not is_sample:
        for path, events in zip(files, diaries, strict=True):
            report.tell(path, events, quiet=quiet)
    free = pair.run(lambda session, side: session.free_slots(diaries[side]), quiet=quiet)
    require_plain([slot.timestamp() for slot in free], _plain(pair.terms, diaries[0] + diaries[1]))
    say(
        f"Both have {len(free):,} of {len(pair.terms.slots):,} slots free, the same "
        "as in the clear.",
        aside=quiet,
    )
    if free and not quiet:
        say(some([f"{slot:%a %Y-%m-%d %H:%M}" for slot in free], 4))
    result = {
        "free": [slot.isoformat() for slot in free],
        "calendars": [report.as_json(events) for events in diaries],
        **pair.figures,
    }
    if not corners:
        return result

    area = veilway.Area(corners[:2], corners[2:])
    pair = Pair(stage, lambda client: client.invite_meet(*days, area=area, **terms))
    meeting = pair.run(
        lambda session, side: session.nearest_meeting(diaries[side], home=homes[side]), quiet=quiet
    )
    say(
        f"The least travel is on {meeting.start:%a %Y-%m-%d at %H:%M}."
        if meeting
        else "They can reach each other in no slot.",
        aside=quiet,
    )
    return {
        **result,
        "nearest": meeting
        and {**vars(meeting), "start": meeting.start.isoformat(), **pair.figures},
    }


command = pair_command(_play)


def play_sample(stage: Stage, _plot: Path | None, *, quiet: bool) -> Result:
    return _play(stage, [], first=datetime(2026, 5, 4), zone="Europe/Vienna", quiet=quiet)


def _plain(terms: veilway.Terms, events: list[veilway.Event]) -> list[float]:
    length = 60 * (terms.minutes or 0)
    taken = [(event.start.timestamp(), event.end.timestamp()) for event in events]
    starts = (slot.timestamp() for slot in terms.slots)
    return [
        at for at in starts if all(max(at, start) >= min(at + length, end) for start, end in taken)
    ]


def _calendar(first: date, seed: int) -> str:
    """A week with four appointments a day, across one town."""
    rng, lines = random.Random(seed), ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(28):
        start = datetime.combine(first, time(7), UTC) + timedelta(
            number // 4, minutes=180 * (number % 4) + 15 * rng.randrange(6)
        )
        place = f"{rng.uniform(*_TOWN[::2]):.5f};{rng.uniform(*_TOWN[1::2]):.5f}"
        lines += [
            "BEGIN:VEVENT",
            f"UID:{number}",
            f"DTSTART:{start:%Y%m%dT%H%M%SZ}",
            "DURATION:PT90M",
            f"GEO:{place}",
            "END:VEVENT",
        ]
    return "\n".join([*lines, "END:VCALENDAR"])
