"""Calendars against a second library, `ical`. Where the two differ, RFC 5545 is cited."""

import re
from datetime import UTC, datetime, time, timedelta

import pytest
from ical.calendar_stream import IcsCalendarStream
from veilway.calendars import read_events

from infra.tools import ROOT
from tests.support.calendars import VIENNA, generated, terms

DATA = ROOT.parent / "shared/data/calendars"
WINTER = datetime(2025, 10, 25, tzinfo=VIENNA), datetime(2026, 6, 1, tzinfo=VIENNA)


def ours(path, first, last):
    events = read_events(path, terms(first, last), zone=VIENNA)
    return {(one.start, one.end) for one in events if first <= one.start < last}


def theirs(text, first, last):
    # 3.8.4.4: a RECURRENCE-ID replaces its instance. `ical` keeps both if they are written with Z.
    text = re.sub(
        r"^(DTSTART|DTEND|RDATE|EXDATE|RECURRENCE-ID):(\w+)Z$",
        r"\1;TZID=Etc/UTC:\2",
        text,
        flags=re.M,
    )
    timeline = IcsCalendarStream.calendar_from_ics(text).timeline_tz(VIENNA)
    spans = {
        span(one)
        for one in timeline.overlapping(first - timedelta(1), last + timedelta(1))
        if one.status != "CANCELLED" and one.transparency != "TRANSPARENT"
    }
    return {(start, end) for start, end in spans if first <= start < last}


def span(event):
    def instant(value):
        value = value if isinstance(value, datetime) else datetime.combine(value, time())
        return value.replace(tzinfo=value.tzinfo or VIENNA).astimezone(UTC)

    return instant(event.start), instant(event.end)


def differ_by_a_change_of_clocks(one, other):
    """3.3.6 and 3.8.5.3: hours are exact, in every instance. `ical` adds them on the wall."""
    changes = {"2026-03-08", "2026-03-29", "2026-04-04", "2025-11-02"}
    days = {str(moment.astimezone(UTC).date()) for moment in one}
    return one[0] == other[0] and abs(one[1] - other[1]) == timedelta(hours=1) and days & changes


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 3_000), marks=pytest.mark.slow)]
)
def test_generated_series_have_the_same_instances(tmp_path, seeds):
    compared = 0
    for seed in seeds:
        (path := tmp_path / "a.ics").write_text(text := generated(seed))
        own, other = ours(path, *WINTER), theirs(text, *WINTER)
        compared += len(own)
        assert len(own) == len(other), text
        pairs = zip(sorted(own - other), sorted(other - own), strict=True)
        assert all(differ_by_a_change_of_clocks(*pair) for pair in pairs), text
    assert compared > 15 * len(seeds)


@pytest.mark.slow
@pytest.mark.skipif(not DATA.exists(), reason="the calendars are not in ../shared")
def test_real_calendars_have_the_same_instances():
    years = datetime(2002, 1, 1, tzinfo=VIENNA), datetime(2027, 1, 1, tzinfo=VIENNA)
    for path in DATA.glob("*.ics"):
        own, other = ours(path, *years), theirs(path.read_text(), *years)
        # This holiday was moved, by a RECURRENCE-ID at its midnight where 3.8.4.4 asks for a date.
        moved = [datetime(2003, 6, 10, tzinfo=VIENNA)] if path.stem == "apple_holidays" else []
        assert own <= other and [start for start, _ in other - own] == moved, path.name
