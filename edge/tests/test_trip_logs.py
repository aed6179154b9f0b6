"""Trip logs as bike-share systems publish them, and as spreadsheets save them."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from veilway_edge.statistics.trips import Trip, read_trips
from veilway_files import InputError

ZONE = ZoneInfo("America/New_York")
TRIPS = [
    Trip(datetime(2016, 1, 2, 8, 5, tzinfo=ZONE), 600, (40.72, -74.04)),
    Trip(datetime(2016, 1, 13, 17, 0, tzinfo=ZONE), 3_720, None),
]
LOGS = {
    "ends only": "ride_id,started_at,ended_at,start_lat,start_lng\na,2016-01-02 08:05:00.000,2016-01-02 08:15:00,40.72,-74.04\nb,2016-01-13T22:00:00Z,2016-01-13 18:02:00,,",
    "a duration that wins": "tripduration,starttime,stoptime,start station latitude,start station longitude\n600,1/2/2016 08:05:00,1/2/2016 08:15:09,40.72,-74.04\n3720,1/13/2016 17:00,1/13/2016 18:02:03,NULL,NULL",
    "minutes, unannounced": "duration,start_time,end_time,start_lat,start_lon\n10,1/2/2016 8:05 AM,1/2/2016 8:15 AM,40.72,-74.04\n62,1/13/2016 5:00 PM,1/13/2016 6:02 PM,,",
    "milliseconds": "Start date,Total duration,Total duration (ms),Start lat,Start lon\n02/01/2016 08:05,10m 0s,600000,40.72,-74.04\n13/01/2016 17:00,1h 2m 0s,3720000,,",
    "words": "Start date,Duration,Start lat,Start lon\n2 Jan 2016 08:05,0h 10min. 0sec.,40.72,-74.04\n13-Jan-2016 17:00,1:02:00,,",
    "continental": "\ufeffTrips\r\n\r\nDURATION (SEC.);START TIME;START LAT;START LNG\r\n600;02.01.2016 08:05;40,72;-74,04\r\n;;;\r\n3720,0;13.01.16 17:00;;\r\n",
    "thousands": 'Duration,Start Time,Start Lat,Start Lng\n600,1451739900,40.72,-74.04\n"3,720",2016/01/13 17:00,,',
}


def read(path, text, **options):
    (path / "log.csv").write_text(text)
    return list(read_trips(path / "log.csv", ZONE, **options))


@pytest.mark.parametrize("name", LOGS)
def test_every_layout_gives_the_same_trips(tmp_path, name):
    assert read(tmp_path, LOGS[name]) == TRIPS


def test_a_trip_may_span_a_change_of_the_clocks(tmp_path):
    text = (
        "started_at,ended_at\n2016-11-06 01:50,2016-11-06 01:10\n2016-03-13 01:50,2016-03-13 03:10"
    )
    assert [trip.seconds for trip in read(tmp_path, text)] == [1_200, 1_200]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("duration,start time\n5,1/2/2016 08:05", "row 2, column start time: .* set day_first"),
        ("duration,start time\n5,2016-01-02", "is not a date with a time"),
        ("duration,start time\n5,02:52.0", "is not a date with a time"),
        ("duration,start time\nlong,2016-01-02 08:05", "column duration: 'long' is not a duration"),
        ("started_at,ended_at\n2016-01-02 08:05,2016-01-02 08:00", "under 0 seconds"),
        (
            "duration,start time,start lat,start lng\n5,2016-01-02 08:05,4072,-74",
            "is not a latitude",
        ),
        ("bike,station\n1,2", "needs a column such as started_at"),
    ],
)
def test_a_bad_log_is_named_by_row_and_column(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
