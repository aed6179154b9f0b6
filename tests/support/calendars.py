"""Calendars for tests: written out, or generated from a seed."""

import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import veilway
from dateutil.rrule import rrulestr

VIENNA = ZoneInfo("Europe/Vienna")
_ZONES = ["Europe/Vienna", "America/Los_Angeles", "Australia/Sydney", "Asia/Kolkata"]
_DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]


def terms(first, last):
    """An invitation's, with a slot at each of these times."""
    return veilway.Terms("meet", None, slots=(first, last), minutes=15)


def component(name, *lines):
    return "\n".join([f"BEGIN:{name}", *lines, f"END:{name}"])


def event(*lines, uid="a"):
    return component("VEVENT", f"UID:{uid}", "DTSTAMP:20260101T000000Z", *lines)


def calendar(*parts):
    return component("VCALENDAR", "VERSION:2.0", "PRODID:test", *parts)


def generated(seed):
    """A valid calendar with one series, which starts between late 2025 and the spring of 2026."""
    rng = random.Random(seed)
    kind = rng.choice(["zoned"] * 4 + ["utc", "floating", "date"])
    zone = ZoneInfo(rng.choice(_ZONES)) if kind == "zoned" else VIENNA
    rule = _rule(rng, is_date=kind == "date")
    near = datetime(2025, 11, 1) + timedelta(rng.randrange(170))
    if kind != "date":
        near += timedelta(minutes=30 * rng.randrange(48))
    # The standard leaves a series undefined whose start is not one of its rule's.
    starts = list(rrulestr(rule, dtstart=rrulestr(rule, dtstart=near)[0])[:30])

    def line(name, wall):
        if kind == "date":
            return f"{name};VALUE=DATE:{wall:%Y%m%d}"
        parameter = f";TZID={zone}" if kind == "zoned" else ""
        return f"{name}{parameter}:{wall:%Y%m%dT%H%M%S}{'Z' if kind == 'utc' else ''}"

    def span(wall):
        minutes = rng.choice([1_440, 2_880] if kind == "date" else [30, 60, 90, 600])
        duration = f"DURATION:P{minutes // 1_440}D" if kind == "date" else f"DURATION:PT{minutes}M"
        end = line("DTEND", wall + timedelta(minutes=minutes))
        return line("DTSTART", wall), rng.choice([end, duration])

    last = rng.choice(starts[6:])
    if kind == "zoned":
        until = f"{last.replace(tzinfo=zone).astimezone(ZoneInfo('UTC')):%Y%m%dT%H%M%SZ}"
    else:
        until = line("", last).partition(":")[2]
    rule += rng.choice(["", f";COUNT={rng.randint(7, 40)}", f";UNTIL={until}"])
    excluded, moved = rng.sample(starts[:6], 2)
    lines = [*span(starts[0]), f"RRULE:{rule}"]
    if rng.random() < 0.4:
        lines.append(line("EXDATE", excluded))
    if rng.random() < 0.2:
        lines.append(line("RDATE", starts[0] + timedelta(rng.randint(1, 60))))
    events = [event(*lines)]
    if rng.random() < 0.3:
        status = rng.choice(["CONFIRMED", "CONFIRMED", "CANCELLED"])
        later = span(moved + timedelta(rng.randint(-3, 3)))
        events.append(event(line("RECURRENCE-ID", moved), *later, f"STATUS:{status}", "SEQUENCE:1"))
    return calendar(*events)


def _rule(rng, is_date):
    days, day = ",".join(rng.sample(_DAYS, rng.randint(2, 4))), rng.choice(_DAYS)
    nth = rng.choice([1, 2, 4, -1, -2])
    rules = [
        "DAILY",
        f"DAILY;BYDAY={days}",
        "WEEKLY",
        f"WEEKLY;BYDAY={days}",
        f"WEEKLY;BYDAY={days};WKST=SU",
        "MONTHLY",
        f"MONTHLY;BYDAY={nth}{day}",
        f"MONTHLY;BYMONTHDAY={rng.choice([1, 15, 29, 31])},{rng.choice([-1, -3, 10])}",
        f"MONTHLY;BYDAY={days};BYSETPOS={nth}",
        "YEARLY",
        f"YEARLY;BYMONTH=3,4;BYDAY={nth}{day}",
        f"YEARLY;BYWEEKNO={rng.randint(9, 20)};BYDAY={days}",
        f"YEARLY;BYYEARDAY={rng.randint(60, 150)},-{rng.randint(60, 300)}",
    ]
    timed = [] if is_date else ["DAILY;BYHOUR=9,11,14", "HOURLY"]
    rule = rng.choice(rules + timed)
    return f"FREQ={rule};INTERVAL={rng.choice([5, 7] if rule == 'HOURLY' else [1, 1, 2, 3])}"
