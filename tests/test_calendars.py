"""Calendars as programs write them. Busy time must never show as free."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import veilway
from veilway.calendars import read_events

from tests.support.calendars import VIENNA, calendar, component, event, terms

MAY = terms(datetime(2026, 5, 3, tzinfo=VIENNA), datetime(2026, 5, 28, tzinfo=VIENNA))
DAILY = "RRULE:FREQ=DAILY;COUNT=3"


def at(name, day, hour=14, zone="Europe/Vienna"):
    return f"{name};TZID={zone}:202605{day:02}T{hour:02}0000"


def hour(day, start=14, zone="Europe/Vienna"):
    return at("DTSTART", day, start, zone), at("DTEND", day, start + 1, zone)


def at_two(*days):
    return [f"{day} 14-{day} 15" for day in days]


def fixed_zone(name, offset):
    offsets = f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"
    standard = component("STANDARD", "DTSTART:16010101T000000", *offsets)
    return component("VTIMEZONE", f"TZID:{name}", standard)


def spans(events):
    """Days and hours, in Vienna."""
    ends = ((one.start.astimezone(VIENNA), one.end.astimezone(VIENNA)) for one in events)
    return [f"{start.day} {start.hour}-{end.day} {end.hour}" for start, end in ends]


@pytest.fixture
def read(tmp_path):
    def read(*parts, during=MAY, **settings):
        (path := tmp_path / "a.ics").write_text(calendar(*parts))
        return read_events(path, during, **settings)

    return read


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("FREQ=DAILY;UNTIL=20260506", [4, 5, 6]),
        ("UNTIL=20260506;FREQ=DAILY", [4, 5, 6]),
        ("FREQ=DAILY;UNTIL=20260505T140000", [4, 5]),
        ("FREQ=DAILY;UNTIL=20260505T120000", [4, 5]),
        ("FREQ=DAILY;UNTIL=20260505T120000Z", [4, 5]),
        ("FREQ=DAILY;UNTIL=20260505T115959Z", [4]),
        ("FREQ=DAILY;UNTIL=20260101", [4]),
        ("FREQ=DAILY;COUNT=2;UNTIL=20260506", [4, 5, 6]),
        ("FREQ=WEEKLY;COUNT=-1", [4, 11, 18, 25]),
        ("freq=weekly; byday=MO, TU;count=2;", [4, 5]),
        ("FREQ=MONTHLY;BYDAY=MO,1TU", [4, 5, 11, 18, 25]),
        ("FREQ=WEEKLY;BYDAY=SU,MO,TU;WKST=SU;BYSETPOS=2;COUNT=3", [4, 11, 18]),
        ("FREQ=YEARLY;BYWEEKNO=19,20;COUNT=2", [4, 11]),
    ],
)
def test_a_rule_loses_no_instance(read, rule, days):
    assert spans(read(event(*hour(4), f"RRULE:{rule}"))) == at_two(*days)


DAY_4 = "DTSTART;VALUE=DATE:20260504"
CASES = {
    "a floating UNTIL in the west": (
        [event(*hour(4, 5, "America/Los_Angeles"), "RRULE:FREQ=DAILY;UNTIL=20260505T050000")],
        at_two(4, 5),
    ),
    "days until a midnight in UTC": (
        [event(DAY_4, "RRULE:FREQ=DAILY;UNTIL=20260504T220000Z")],
        ["4 0-5 0", "5 0-6 0"],
    ),
    "a day that ends as it starts": ([event(DAY_4, "DTEND;VALUE=DATE:20260504")], ["4 0-5 0"]),
    "a day with a zone": ([event("DTSTART;TZID=Europe/London:20260504")], ["4 1-5 1"]),
    "a day named by its midnight": (
        [event(DAY_4, DAILY, "EXDATE:20260504T220000Z", at("EXDATE", 6, 0, "Asia/Tokyo"))],
        ["4 0-5 0"],
    ),
    "an end before the start": ([event(at("DTSTART", 4, 15), at("DTEND", 4))], at_two(4)),
    "an end and a duration": ([event(*hour(4), "DURATION:PT2H")], ["4 14-4 16"]),
    "an end with no zone": (
        [event(at("DTSTART", 4, 13, "Europe/London"), "DTEND:20260504T140000")],
        at_two(4),
    ),
    "no end at all": ([event("DTSTART:20200101", "DTEND:99991231")], ["1 0-1 0"]),
    "empty lists": ([event(*hour(4), DAILY, "EXDATE:", "RDATE:")], at_two(4, 5, 6)),
    "an excluded date": ([event(*hour(4), DAILY, "EXDATE;VALUE=DATE:20260505")], at_two(4, 6)),
    "an excluded hour is not its namesake in UTC": (
        [event(*hour(4, 12), "RRULE:FREQ=HOURLY;INTERVAL=2;COUNT=2", at("EXDATE", 4, 12))],
        at_two(4),
    ),
    "added dates and periods": (
        [event(*hour(4), "RDATE;VALUE=DATE:20260505", "RDATE;VALUE=PERIOD:20260506T120000Z/PT3H")],
        [*at_two(4, 5), "6 14-6 17"],
    ),
    "one UID twice": ([event(*hour(5)), event(*hour(6))], at_two(5, 6)),
    "a revision": ([event(*hour(6), "SEQUENCE:1"), event(*hour(5))], at_two(6)),
    "a moved instance, with its series' rule and no end": (
        [event(*hour(4), DAILY), event(at("DTSTART", 9), DAILY, "RECURRENCE-ID:20260505T120000Z")],
        at_two(4, 6, 9),
    ),
    "a moved instance with no series": ([event(*hour(9), at("RECURRENCE-ID", 5))], at_two(9)),
    "a cancelled instance with no start": (
        [event(*hour(4), DAILY), event(at("RECURRENCE-ID", 5), "STATUS:CANCELLED")],
        at_two(4, 6),
    ),
    "this and future instances": (
        [event(*hour(4), DAILY), event(*hour(5, 9), at("RECURRENCE-ID;RANGE=THISANDFUTURE", 5))],
        [*at_two(4), "5 9-5 10", "6 9-6 10"],
    ),
    "free and busy periods": (
        [
            component(
                "VFREEBUSY",
                "FREEBUSY:20260504T120000Z/PT1H,20260505T120000Z/20260505T130000Z",
                "FREEBUSY;FBTYPE=X-AWAY:20260506T120000Z/PT1H",
                "FREEBUSY;FBTYPE=FREE:20260507T120000Z/PT1H",
            )
        ],
        at_two(4, 5, 6),
    ),
    "a zone of Windows": ([event(*hour(4, 13, "GMT Standard Time"))], at_two(4)),
    "a vendor's zone": ([event(*hour(4, 13, "/example.org/1/Europe/London"))], at_two(4)),
    "a zone defined after its use": (
        [event(*hour(4, 15, "X")), fixed_zone("X", "+0300")],
        at_two(4),
    ),
    "an unknown zone long ago": ([event("DTSTART;TZID=Nowhere:20090101T100000")], []),
}


@pytest.mark.parametrize("name", CASES)
def test_each_form_takes_its_time(read, name):
    parts, taken = CASES[name]
    assert spans(read(*parts)) == taken


def test_hours_are_exact_and_days_are_on_the_wall_when_the_clocks_change(read):
    def hours(*lines):
        events = read(event(*lines), during=terms(*[datetime(2026, 3, 29, tzinfo=VIENNA)] * 2))
        return [(one.end - one.start).total_seconds() / 3_600 for one in events]

    start = "DTSTART;TZID=Europe/Vienna:20260328T120000"
    assert hours(start, "DURATION:PT24H") + hours(start, "DURATION:P1D") == [24, 23]
    assert hours("DTSTART:20260329T023000", "DTEND:20260329T033000", DAILY) == [1] * 3
    # The 29th has no 02:30, so that instance does not count.
    assert hours("DTSTART:20260328T023000", "DURATION:PT1H", DAILY) == [1] * 4


def test_each_file_has_its_own_zones_also_in_threads(tmp_path):
    for offset in range(4):
        text = calendar(fixed_zone("Own", f"+0{offset}00"), event(*hour(5, 14, "Own")))
        (tmp_path / str(offset)).write_text(text)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda at: read_events(tmp_path / str(at % 4), MAY), range(100))
    assert [events[0].start.hour for events in found] == [14, 13, 12, 11] * 25
    (tmp_path / "undefined").write_text(calendar(event(*hour(5, 14, "Own"))))
    with pytest.raises(veilway.InvalidInputError, match="Own is unknown"):
        read_events(tmp_path / "undefined", MAY)


@pytest.mark.parametrize(
    "parts",
    [
        [fixed_zone("Europe/Vienna", "+0100"), event(*hour(4))],
        [event("DTSTART;TZID=Europe/London:20260504T130000Z", "DURATION:PT1H")],
        [
            "X-WR-TIMEZONE:Europe/Vienna",
            event("DTSTART:20260104T130000Z", "DURATION:PT1H", "RRULE:FREQ=MONTHLY"),
        ],
    ],
)
def test_a_time_that_can_be_read_in_two_ways_takes_both(read, parts):
    events = read(*parts)
    assert spans(events) == ["4 14-4 15", "4 15-4 16"] and list(events.doubts.values()) == [1]


def test_the_zones_taken_are_told_and_can_be_set(read):
    parts = event(DAY_4), event("DTSTART:20260506T130000", "DURATION:PT1H", uid="b")
    london, stated = ZoneInfo("Europe/London"), "X-WR-TIMEZONE:Europe/London"
    for events, zones, taken in [
        (read(*parts), (VIENNA, VIENNA), ["4 0-5 0", "6 13-6 14"]),
        (read(stated, *parts), (VIENNA, london), ["4 0-5 0", "6 14-6 15"]),
        (read(stated, *parts, zone=UTC), (UTC, UTC), ["4 2-5 2", "6 15-6 16"]),
    ]:
        assert ((events.zone, events.floating_zone), spans(events)) == (zones, taken)


def test_only_what_the_owner_declined_is_free(read):
    answers = "ATTENDEE;PARTSTAT=DECLINED:MAILTO:Me@example.com", "ATTENDEE:mailto:you@example.com"
    meeting, name = event(*hour(5), *answers), "X-WR-CALNAME:me@example.com"
    for events, owner, taken in [
        (read(name, meeting), "me@example.com", []),
        (read(meeting, owner="ME@example.com"), "me@example.com", []),
        (read(name, meeting, owner="you@example.com"), "you@example.com", at_two(5)),
        (read(name, meeting, owner=""), None, at_two(5)),
        (read("X-WR-CALNAME:Work", meeting), None, at_two(5)),
    ]:
        assert (events.owner, spans(events)) == (owner, taken)
        assert events.skipped == ({} if taken else {"declined": 1})


def test_all_that_is_left_out_is_counted(read):
    events = read(
        event(*hour(4), "DESCRIPTION:a line", "that was not folded", "GEO:north"),
        event(*hour(5), "SEQUENCE:2", "TRANSP:TRANSPARENT", DAILY, uid="b"),
        event(*hour(9), "SEQUENCE:1", uid="b"),
        event("STATUS:CANCELLED", uid="c"),
        component("VTODO", at("DTSTART", 6)),
    )
    start, end = (datetime(2026, 5, 4, at, tzinfo=VIENNA) for at in (14, 15))
    assert isinstance(events, list) and events == [veilway.Event(start, end)]
    assert events.skipped == {
        "unreadable line": 1,
        "unreadable place": 1,
        "transparent": 3,
        "revised": 1,
        "cancelled": 1,
        "to-do": 1,
    }


def test_an_encoding_can_be_named(tmp_path):
    path, text = tmp_path / "a.ics", calendar(event(*hour(4), "SUMMARY:Büro"))
    path.write_text(text, "cp1252")
    assert spans(read_events(path, MAY)) == at_two(4)
    path.write_text(text, "utf-16")
    assert spans(read_events(path, MAY, encoding="utf-16")) == at_two(4)
    with pytest.raises(veilway.InvalidInputError, match="encoding"):
        read_events(path, MAY)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([event(at("DTSTART", 4), at("DTEND", 4, 15, "Nowhere"))], "Nowhere"),
        ([event(*hour(4), DAILY, at("EXDATE", 5, 14, "Nowhere"))], "Nowhere"),
        ([event(*hour(4), at("RDATE", 5, 14, "Nowhere"))], "Nowhere"),
        (
            [event(*hour(4), DAILY), event(*hour(9), at("RECURRENCE-ID", 5, 14, "X"))],
            "X is unknown",
        ),
        ([fixed_zone("X", "+0100"), fixed_zone("X", "+0200"), event(*hour(4, 9, "X"))], "twice"),
        ([event(*hour(4), "RRULE:D1 #2")], "vCalendar 1.0"),
        (["TZ:-05", event("DTSTART:20260504T090000")], "name the zone"),
        ([event(*hour(4), "RRULE:FREQ=DAILY;INTERVAL=0")], "RRULE"),
        ([event(*hour(4), "RRULE:FREQ=MONTHLY;BYMONTHDAY=32")], "RRULE"),
        ([event(*hour(4), "RRULE:FREQ=YEARLY;RSCALE=HEBREW")], "RRULE"),
        ([event(at("DTSTART", 4), "DTEND 20260504T150000")], "DTEND"),
        ([event(at("DTSTART", 4), "DURATION:1 hour")], "DURATION"),
        ([event("SUMMARY:When?")], "no DTSTART"),
        ([event(*hour(4), *hour(5))], "more than one DTSTART"),
        (["BEGIN:VEVENT", *hour(4)], "does not close"),
        (hour(4), "outside any event"),
        ([component("VFREEBUSY", "FREEBUSY:20260504T120000Z")], "FREEBUSY"),
        ([component("VAVAILABILITY")], "VAVAILABILITY"),
    ],
)
def test_a_time_that_cannot_be_read_refuses_the_file(read, parts, cause):
    with pytest.raises(veilway.InvalidInputError, match=cause):
        read(*parts)
