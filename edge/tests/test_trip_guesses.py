"""What a trip log's columns, unit and zone are taken to be, and how each is checked and set."""

import random
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import pytest
from veilway_cli.statistics.options import as_toml, node_settings
from veilway_edge.config import Columns, Statistics, read_config
from veilway_edge.statistics.report import check_log
from veilway_edge.statistics.trips import Trip, find_logs
from veilway_files import InputError

ZONE = ZoneInfo("America/New_York")
START, PLACE = datetime(2026, 5, 14, 8, tzinfo=ZONE), (40.7, -74.0)
TIMES = "2026-05-14 08:00:00,2026-05-14 08:10:00"


@pytest.fixture
def log(tmp_path):
    def make(text, **settings):
        (tmp_path / "log.csv").write_bytes(text.encode(settings.get("encoding", "utf-8")))
        document = {"logs": ["log.csv"], "partners": [], **settings}
        return find_logs(msgspec.convert(document, Statistics), tmp_path, ZONE.key)[0]

    return make


def rides(name, write, *, step=1, count=250):
    """A log whose times are rounded to `step` seconds, and the trips' true lengths."""
    rng, lines, lengths = random.Random(0), [f"start,end,{name}"], []
    for _ in range(count):
        start, seconds = rng.randrange(10**6), rng.randrange(120, 1_500)
        both = (round(one / step) * step for one in (start, start + seconds))
        cells = [datetime(2026, 5, 1) + timedelta(seconds=one) for one in both]
        lines.append(",".join(map(str, [*cells, write(seconds)])))
        lengths.append(seconds)
    return "\n".join(lines), lengths


@pytest.mark.parametrize(
    "text",
    [
        f"start_time,end_time,duration\n{TIMES},600000.0",
        f"start_time,end_time,duration\n{TIMES},10.0",
        f"start_time,end_time,duration,Length (km)\n{TIMES},600,2.4",
        f"start_time,end_time,duration,length\n{TIMES},600,2400",
        f"start_time,end_time,Length (m)\n{TIMES},2400",
        f"Departure,Arrival,Start time,End time\nQuay,Mill,{TIMES}",
        "Start Date,Start Time,End Date,End Time\n2026-05-14,08:00:00,2026-05-14,08:10:00",
        "Start Date,Start Time,Duration\n5/14/2026 12:00:00 AM,8:00 AM,0 days 00:10:00",
        "Start time (UTC),End time (UTC)\n2026-05-14 12:00:00,2026-05-14 12:10:00",
        "start_utc,end\n2026-05-14 12:00:00,2026-05-14 12:10:00",
        "Start (GMT+2),End (America/Chicago)\n2026-05-14 14:00:00,2026-05-14 07:10:00",
        "start,end\n14 May 2026 14:00 GMT+02:00,5/14/2026 12:10 UTC",
        "start,duration_h\n1778760000.0,0.16667",
    ],
)
def test_a_trip_starts_at_eight_and_lasts_ten_minutes(log, text):
    assert list(log(text)) == [Trip(START, 600, None)]


@pytest.mark.parametrize(
    "text",
    [
        f"start_time,end_time,latitude,longitude\n{TIMES},40.7,-74.0",
        f"start,end,lat,lon\n{TIMES},\uff14\uff10\uff0e\uff17,−74.000°",
        f"start,end,lat,lon,start_lat,start_lon\n{TIMES},1,2,40.7,-74.0",
        f"tpep_pickup_datetime,tpep_dropoff_datetime,pickup_latitude,pickup_longitude\n{TIMES},40.7,-74",
        "STARTSTATIONLATITUDE,STARTSTATIONLONGITUDE,STARTTIMEMS,ENDTIMEMS\n40.7,-74,1778760000000,1778760600000",
        "Start Time,End Time,Trip Duration,Start Centroid Latitude,Start Centroid Longitude\n05/14/2026 08:00:00 AM,05/14/2026 08:00:00 AM,600,40.7,-74",
    ],
)
def test_a_trip_has_its_place(log, text):
    assert list(log(text)) == [Trip(START, 600, PLACE)]


def test_everything_can_be_set(log):
    text = "Tag~Abfahrt~Dauer~Länge~Breite\n05/06/2026~14:00~1,500~-74,0~40,7"
    columns = {"start_date": "Tag", "start": "abfahrt", "duration": "Dauer"}
    trips = log(
        text,
        columns=columns | {"latitude": "Breite", "longitude": "Länge"},
        duration_unit="minutes",
        zone="Europe/Vienna",
        day_first=True,
        decimal_mark=",",
        separator="~",
        encoding="cp1252",
    )
    assert list(trips) == [Trip(datetime(2026, 6, 5, 8, tzinfo=ZONE), 90, PLACE)]


@pytest.mark.parametrize("step", [1, 60, 900, 3_600])
@pytest.mark.parametrize(
    ("write", "error"),
    [
        (int, 0),
        (lambda s: s * 1e3, 0),
        (lambda s: round(s / 60, 3), 0),
        (lambda s: -(-s // 60), 59),
    ],
)
def test_rounded_ends_still_show_the_unit(log, step, write, error):
    text, lengths = rides("duration", write, step=step)
    assert [trip.seconds for trip in log(text)] == pytest.approx(lengths, abs=error)


@pytest.mark.parametrize("step", [1, 900])
def test_a_stated_unit_is_held_against_the_ends(log, step):
    text, lengths = rides("Duration (sec)", lambda seconds: seconds / 60, step=step)
    for settings in ({}, {"duration_unit": "hours"}):
        with pytest.raises(InputError, match=r'disagrees .* set `duration_unit = "minutes"`'):
            list(log(text, **settings))
    assert [trip.seconds for trip in log(text, duration_unit="minutes")] == lengths


def test_a_duration_that_fits_no_unit_must_be_chosen_or_set_aside(log):
    text, lengths = rides("length", lambda seconds: 4 * seconds)
    with pytest.raises(InputError, match=r'`columns\.duration = ""`'):
        list(log(text))
    assert [trip.seconds for trip in log(text, columns={"duration": ""})] == lengths
    assert [trip.seconds / 4 for trip in log(text, columns={"end": ""})] == lengths


def test_a_unit_that_changes_far_into_the_log_is_refused(log):
    first, _ = rides("duration", int, count=400)
    second, _ = rides("duration", lambda seconds: seconds // 60, count=600)
    with pytest.raises(InputError, match="the unit changes"):
        list(log(f"{first}\n{second}"))


def test_a_zone_in_the_header_is_held_against_the_setting(log):
    text = "Start (UTC),Duration\n2026-05-14 12:00{},600"
    with pytest.raises(InputError, match="in UTC, and `zone` is America/New_York"):
        list(log(text.format(""), zone=ZONE.key))
    for trips in (log(text.format(""), zone="Etc/UTC"), log(text.format("Z"), zone=ZONE.key)):
        assert list(trips) == [Trip(START, 600, None)]


def test_the_order_of_day_and_month_is_held_against_every_date(log):
    text = "start,duration\n2026-05-14 08:00,1\n01/06/2026 08:00,1\n13/06/2026 08:00,1"
    assert [trip.start.month for trip in log(text)] == [5, 6, 6]
    with pytest.raises(InputError, match=r"row 4.* month first, as `day_first` says"):
        list(log(text, day_first=False))
    with pytest.raises(InputError, match=r"row 5.* day first, as other dates show"):
        list(log(f"{text}\n06/14/2026 08:00,1"))


def test_trips_past_midnight_and_out_of_the_repeated_hour(log):
    text = "Date,Start time,End time\n2026-05-14,23:55,00:05\n2026-11-01,01:50,02:10\n2026-05-14,09:00,08:59"
    assert [trip.seconds for trip in log(text)] == [600, 1_200]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2026-05-14 09:00:00,", "unfinished"),
        ("2026-05-14 09:00:00,NULL", "unfinished"),
        ("2026-05-14 09:00:00,1970-01-01 00:00:00", "unfinished"),
        (",2026-05-14 09:00:00", "no start"),
        ("2026-05-14 09:00:05,2026-05-14 09:00:00", "under 0 seconds"),
        ("2026-05-14 09:00:00,2028-05-14 09:00:00", "over 400 days"),
    ],
)
def test_a_faulty_trip_is_skipped_and_counted(log, row, reason):
    trips = log(f"started_at,ended_at\n{TIMES}\n{row}")
    assert list(trips) == [Trip(START, 600, None)]
    assert trips.counts.dropped == {reason: 1}
    with pytest.raises(InputError, match=r"row 2.* no row is a usable trip"):
        list(log(f"started_at,ended_at\n{row}", max_skipped_percent=100))


def test_faulty_trips_past_their_share_refuse_the_log(log):
    def text(sound, faulty):
        return "start,end\n" + f"{TIMES}\n" * sound + "2026-05-14 09:00:00,\n" * faulty

    assert len(list(log(text(5, 5)))) == 5
    assert len(list(log(text(490, 10)))) == 490
    with pytest.raises(InputError, match=r"11 of 500 trips .* over 2%.* `max_skipped_percent`"):
        list(log(text(489, 11)))
    assert len(list(log(text(489, 11), max_skipped_percent=3))) == 489


def test_a_trip_with_an_impossible_place_still_counts_by_hour(log):
    trips = log(f"start,end,lat,lon\n{TIMES},40.7,-74\n{TIMES},404.7,-74\n{TIMES},0,0")
    assert [trip.place for trip in trips] == [PLACE, None, None]
    assert "the place of 1 of its trips" in check_log(trips).warnings[0]


def test_a_number_with_two_readings_names_the_setting(log):
    text = "start;duration\n2026-05-14 08:00;1.200"
    with pytest.raises(InputError, match="set `decimal_mark`"):
        list(log(text))
    assert [trip.seconds for trip in log(text, decimal_mark=",")] == [1_200]


def test_a_named_column_must_be_there(log):
    with pytest.raises(InputError, match=r"no columns called 'y', which `columns\.latitude` names"):
        list(log(f"start,end\n{TIMES}", columns={"latitude": "y"}))


def test_a_unit_that_nothing_shows_is_a_warning(log):
    text = "start,duration,lat,lon\n2026-05-14 08:00,10,40.7,-74"
    assert "set `duration_unit`" in check_log(log(text)).warnings[0]
    assert check_log(log(text, duration_unit="minutes")).warnings == []


def test_check_says_how_each_file_was_read(veilway):
    Path("edge.keys").write_text("0" * 64)
    Path("edge.toml").write_text(
        'currency = "USD"\n[vectors]\ncells = "cells.txt"\n[statistics]\nlogs = ["*.csv"]\n'
        'partners = []\nzone = "America/New_York"\ncolumns.start = "Out"'
    )
    Path("cells.txt").write_text("Cells\n1\n0\n")
    Path("a.csv").write_text(f"Out,end,duration\n{TIMES},10\n2026-05-14 09:00,,")
    Path("b.csv").write_text(f"Out,end,lat,lon\n{TIMES},40.7,-74")
    checked = veilway("edge", "check", "--offline")
    for said in (
        "Took 2 numbers from column 1, rows 2 to 3.",
        "`columns`: start is 'Out', end is 'end', duration is 'duration'.",
        "`duration_unit`: minutes, as the ends show.",
        "`zone`: America/New_York, as set.",
        "Dropped 1 row (unfinished): row 3.",
        "14 May 2026, 08:00 EDT at 40.70000, -74.00000, and lasts 600 s.",
        "The logs have 2 trips.",
    ):
        assert said in checked.stdout
    assert "a.csv: no trip has a place" in checked.stderr and "b.csv" not in checked.stderr


def test_the_demo_gives_each_node_its_own_settings(tmp_path):
    logs = [tmp_path / "a.csv", tmp_path / "b.csv"]
    given = ["columns.start=Out: 'at'", "columns.end=", f"{logs[1]}:encoding=cp1252"]
    for settings, encoding in zip(node_settings(logs, True, given), (None, "cp1252"), strict=True):
        (tmp_path / "edge.toml").write_text(as_toml(settings))
        read = read_config(tmp_path / "edge.toml").statistics
        assert (read.columns, read.day_first) == (Columns(start="Out: 'at'", end=""), True)
        assert read.encoding == encoding
    for wrong, cause in [("unit=s", "unknown field `unit`"), ("c.csv:zone=UTC", "not one of")]:
        with pytest.raises(InputError, match=cause):
            node_settings(logs, None, [wrong])
