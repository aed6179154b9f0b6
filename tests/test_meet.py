"""Meetings on seeded diaries and on real calendars, against the same question in the clear."""

import math
import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest
import veilway
from veilway.calendars import read_events

from infra.harness.operator import Operator
from infra.harness.pairs import Pair
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data/calendars"
MONDAY, QUARTER = datetime(2026, 5, 4, tzinfo=UTC), timedelta(minutes=15)
AREA = veilway.Area((48.1, 16.2), (48.3, 16.5))
WHOLE_DAY = time(0), time(0)

# A week's first day and zone, and the hours in it that the file's own text says are taken.
CALENDARS = {
    "apple_holidays": ("2003-12-22", "Australia/Sydney", [(72, 120)]),
    "apple_weekly": ("2006-09-04", "UTC", [(72, 144)]),
    "exchange_allday_rrule": ("2020-04-13", "Europe/London", []),
    "exchange_quoted_tzid": ("2017-02-20", "America/New_York", [(111, 111.5)]),
    "google_daily": ("2013-03-11", "UTC", [(12 + 24 * day, 13 + 24 * day) for day in range(7)]),
    "google_moved": ("2023-08-14", "Australia/Sydney", [(14, 15)]),
    "outlook_holidays": ("2008-03-20", "Europe/Berlin", [(24, 48), (96, 120)]),
    "thunderbird_cancelled": ("2020-01-27", "Europe/Berlin", [(46, 47), (94, 95)]),
    "thunderbird_edited": (
        "2025-04-21",
        "Europe/London",
        [(57, 58), (83, 84), (105, 106), (129, 130), (153, 154)],
    ),
    "trumba_geo": ("2012-03-12", "UTC", [(150, 152)]),
}


@pytest.fixture
def pair(embedded):
    with Operator(embedded) as operator:
        yield Pair(operator)


def place(rng):
    return rng.uniform(48.09, 48.31), rng.uniform(16.2, 16.5)


def diary(rng, count, days):
    starts = (MONDAY + timedelta(minutes=rng.randrange(1440 * days)) for _ in range(count))
    return [
        veilway.Event(
            at,
            at + timedelta(minutes=rng.randint(1, 200)),
            rng.choice([None, place(rng), place(rng)]),
        )
        for at in starts
    ]


def is_free(slot, events):
    return not any(event.start < slot + QUARTER and slot < event.end for event in events)


def on_grid(spot):
    return [round(500 * degrees) / 500 for degrees in spot]


def metres(one, other):
    one, other = on_grid(one), on_grid(other)
    return 111_195 * (
        abs(one[0] - other[0]) + abs(one[1] - other[1]) * math.cos(math.radians(48.2))
    )


def ends(slot, events, home):
    """The last and the next place, each with how far from it a meeting can be."""
    opens, closes, speed = slot.replace(hour=8, minute=0), slot.replace(hour=22, minute=0), 15 / 3.6
    before = [(slot - one.end, one.place or home) for one in events if opens <= one.end <= slot]
    after = [
        (one.start - slot - QUARTER, one.place or home)
        for one in events
        if slot < one.start <= closes
    ]
    (come, last), (leave, following) = (
        min(side, default=(timedelta(999), home)) for side in (before, after)
    )
    come, leave, apart = (
        speed * come.total_seconds(),
        speed * leave.total_seconds(),
        metres(last, following),
    )
    return (last, min(come, leave - apart)), (following, min(leave, come - apart))


def possible_meetings(slots, diaries, homes):
    for slot in (slot for slot in slots if is_free(slot, diaries[0] + diaries[1])):
        hosts, guests = (
            ends(slot, events, home) for events, home in zip(diaries, homes, strict=True)
        )
        for choice in product([False, True], repeat=2):
            (one, reach), (other, their_reach) = hosts[choice[0]], guests[choice[1]]
            is_inside = all(48.1 <= on_grid(spot)[0] <= 48.3 for spot in (one, other))
            if (
                is_inside
                and min(reach, their_reach) >= 0
                and metres(one, other) <= reach + their_reach
            ):
                yield veilway.Meeting(slot, *choice), metres(one, other)


@pytest.mark.parametrize("counts", [(0, 0), (30, 30), (1, 60), (2_000, 0)])
@pytest.mark.platform("distributed")
def test_free_slots_equal_the_plain_ones(operator, counts):
    rng, pair = random.Random(sum(counts)), Pair(operator)
    diaries = [diary(rng, count, 7) for count in counts]
    session = pair.host.invite_meet(date(2026, 5, 4), date(2026, 5, 10), zone="UTC")
    assert len(session.terms.slots) == 392
    expected = [slot for slot in session.terms.slots if is_free(slot, diaries[0] + diaries[1])]
    assert pair.run(session, veilway.Session.free_slots, diaries) == expected


@pytest.mark.parametrize(
    ("seed", "count", "days"),
    [(0, 0, 1), (1, 300, 1), (2, 50, 7), *((seed, 12, 2) for seed in range(3, 9))],
)
def test_the_nearest_meeting_is_the_plain_one(pair, seed, count, days):
    rng = random.Random(seed)
    diaries, homes = [diary(rng, count, days) for _ in "ab"], [place(rng) for _ in "ab"]
    session = pair.host.invite_meet(
        date(2026, 5, 4), date(2026, 5, 3 + days), zone="UTC", area=AREA
    )
    found = pair.run(
        session, lambda own, side: own.nearest_meeting(diaries[side], home=homes[side]), (0, 1)
    )
    possible = dict(possible_meetings(session.terms.slots, diaries, homes))
    assert found == min(possible, key=lambda one: round(possible[one]), default=None)


def test_the_corners_of_an_area_are_in_reach_of_each_other(pair):
    session = pair.host.invite_meet(date(2026, 5, 4), date(2026, 5, 4), zone="UTC", area=AREA)
    found = pair.run(
        session,
        lambda own, home: own.nearest_meeting([], home=home),
        (AREA.south_west, AREA.north_east),
    )
    assert found == veilway.Meeting(MONDAY.replace(hour=8), False, False)


def test_a_day_on_which_the_clocks_change_has_its_true_length(pair):
    for day, hours in [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)]:
        session = pair.host.invite_meet(day, day, zone="Europe/Berlin", hours=WHOLE_DAY, minutes=60)
        assert len(pair.guest.invitation(session.link).terms.slots) == hours


@pytest.mark.skipif(not DATA.exists(), reason="the calendars are not in ../shared")
def test_every_real_calendar_gives_the_hours_that_it_states(pair):
    assert set(CALENDARS) == {path.stem for path in DATA.glob("*.ics")}
    for name, (first, zone, taken) in CALENDARS.items():
        start = datetime.fromisoformat(first).replace(tzinfo=ZoneInfo(zone))
        session = pair.host.invite_meet(
            start.date(), start.date() + timedelta(6), zone=zone, hours=WHOLE_DAY
        )
        diaries = read_events(DATA / f"{name}.ics", session.terms), []
        hours = (number / 4 for number in range(7 * 96))
        expected = [
            start + timedelta(hours=at) for at in hours if not any(a <= at < b for a, b in taken)
        ]
        assert pair.run(session, veilway.Session.free_slots, diaries) == expected, name
    assert [event.place for event in diaries[0]] == [(-37.8373, 144.9666)]


def calendar(*lines):
    return "\n".join(
        ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:a", *lines, "END:VEVENT", "END:VCALENDAR"]
    )


def test_a_calendar_is_read_as_saved_or_refused_with_the_cause(pair, tmp_path):
    terms, path = (
        pair.host.invite_meet(date(2026, 3, 27), date(2026, 3, 30), zone="UTC").terms,
        tmp_path / "a.ics",
    )
    start = "DTSTART;TZID=Europe/Berlin:20260328T100000"
    text = calendar(start, "DURATION:PT1H", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20260330T080000Z")
    for saved in (
        text,
        "\ufeff\n" + text.replace("\n", "\r\n") + "\r\n\r\n",
        text.replace("BEGIN", "begin"),
        text.replace("\n", " \r"),
    ):
        path.write_text(saved)
        assert [(event.start.day, event.start.hour) for event in read_events(path, terms)] == [
            (28, 9),
            (29, 8),
        ]
    for text, cause in [
        ("Subject,Start", "BEGIN:VCALENDAR"),
        (calendar("DTSTART:tomorrow"), "DTSTART"),
        (calendar(start.replace("Europe/Berlin", "Nowhere")), "Nowhere"),
        (calendar(start, "RRULE:FREQ=SECONDLY"), "hourly"),
        (calendar(start)[:-20], "cut short"),
    ]:
        path.write_text(text)
        with pytest.raises(veilway.InvalidInputError, match=cause):
            read_events(path, terms)
