"""Trip logs, as bike-share systems publish them."""

import re
import statistics
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError, times
from veilway_files.table import Row, Table, open_table, plain

_NAMES = {
    "start": (
        r"(trip|rental)?start(ed)?(at|time|date|datetime|timestamp)?(local)?|departure|"
        r"checkouttime|unlockdate"
    ),
    "end": r"(trip|rental)?(end|stop)(ed)?(at|time|date|datetime|timestamp)?(local)?|return(time)?",
    "duration": (
        r"(total|trip|ride)?(duration|length)(in)?(s|sec|secs|seconds|ms|min|mins|"
        r"minutes)?|tripseconds"
    ),
    "latitude": r"(start|from|origin)(station)?lat(itude)?",
    "longitude": r"(start|from|origin)(station)?(lng|lon|long|longitude)",
}
_UNITS = {r"(?<![a-z])ms|millis": 0.001, r"min": 60, r"sec|\(s\)": 1}
_CLOCK = re.compile(r"(\d{1,5}):(\d\d):(\d\d)")
_WORDS = re.compile(
    r"(?=\d)(?:(\d{1,4})d\w* ?)?(?:(\d{1,5})h\w*\.? ?)?(?:(\d{1,2})m(?:in\w*)?\.? ?)?"
    r"(?:(\d{1,2})s\w*\.?)?"
)
_MAX_SECONDS = 400 * 86_400
_SAMPLE = 200


class Trip(NamedTuple):
    start: datetime
    seconds: int
    place: tuple[float, float] | None
    """The latitude and the longitude of its start."""


def read_trips(path: Path, zone: tzinfo, day_first: bool | None = None) -> Iterator[Trip]:
    """Times without an offset are in `zone`. A duration column is used if there is one."""
    with open_table(path) as table:
        log = _Log(table, zone, _day_first(path) if day_first is None else day_first)
        yield from map(log.trip, table.rows())


def _columns(table: Table) -> dict[str, int]:
    def find(names: list[str]) -> dict[str, int]:
        found = {
            role: [at for at, name in enumerate(names) if re.fullmatch(pattern, plain(name))]
            for role, pattern in _NAMES.items()
        }
        # Where a duration is given twice, the second is the plain number.
        return {
            role: places[-1 if role == "duration" else 0]
            for role, places in found.items()
            if places
        }

    if not table.find_header(
        lambda names: "start" in (found := find(names)) and found.keys() & {"end", "duration"}
    ):
        raise InputError(
            f"{table.path} needs a column such as started_at or Start Time, and a "
            "duration or an end"
        )
    return find(table.names)


def _day_first(path: Path) -> bool | None:
    """The first start that settles it. In most logs that is the first row's."""
    with open_table(path) as table:
        start = _columns(table)["start"]
        shown = (times.shows_day_first(row.cells[start]) for row in table.rows())
        return next((order for order in shown if order is not None), None)


class _Log:
    def __init__(self, table: Table, zone: tzinfo, day_first: bool | None) -> None:
        self._table, self._zone, self._day_first = table, zone, day_first
        self._columns = _columns(table)
        self._unit = self._find_unit() if "duration" in self._columns else 1

    def trip(self, row: Row) -> Trip:
        column = self._columns.get("duration")
        has_duration = column is not None and (
            row.cells[column].strip() or "end" not in self._columns
        )
        seconds = self._duration(row, self._unit) if has_duration else self._elapsed(row)
        if not 0 <= seconds <= _MAX_SECONDS:
            role = "duration" if has_duration else "end"
            raise self._table.fault(
                row, self._columns[role], "makes a trip of under 0 seconds or over 400 days"
            )
        return Trip(self._time(row, "start"), round(seconds), self._place(row))

    def _find_unit(self) -> float:
        """By its name, or else by the first trips' own ends: some systems give minutes."""
        name = self._table.names[self._columns["duration"]].lower()
        if unit := next(
            (unit for pattern, unit in _UNITS.items() if re.search(pattern, name)), None
        ):
            return unit
        if "end" not in self._columns:
            return 1
        cells, width = (self._columns[role] for role in ("duration", "end")), len(self._table.names)
        duration, end = cells
        rows = (
            row
            for row in self._table.head
            if len(row.cells) == width
            and row.cells[end].strip()
            and row.cells[duration].strip().isdigit()
        )
        ratios = [
            self._elapsed(row) / (int(row.cells[duration]) or 1)
            for row in islice(rows, _SAMPLE)
            if times.shows_day_first(row.cells[end]) is not None or self._day_first is not None
        ]
        ratio = statistics.median(ratios or [1])
        return 60 if ratio > 20 else 0.001 if 0 < ratio < 0.01 else 1

    def _duration(self, row: Row, unit: float) -> float:
        column = self._columns["duration"]
        text = row.cells[column].strip().lower()
        if text.isascii() and text.isdigit():
            return int(text[:20]) * unit
        if match := _CLOCK.fullmatch(text) or _WORDS.fullmatch(text):
            scales = (86_400, 3_600, 60, 1)[-len(match.groups()) :]
            return sum(
                int(part or 0) * scale for part, scale in zip(match.groups(), scales, strict=True)
            )
        if (number := self._table.number(row, column)) is None:
            raise self._table.fault(row, column, "is not a duration")
        return number * unit

    def _elapsed(self, row: Row) -> float:
        start, end = self._time(row, "start"), self._time(row, "end")
        elapsed = end.astimezone(UTC) - start.astimezone(UTC)
        if elapsed < timedelta(0):  # The clocks may have gone back on the way.
            elapsed = end.replace(fold=1).astimezone(UTC) - start.astimezone(UTC)
        return elapsed.total_seconds()

    def _time(self, row: Row, role: str) -> datetime:
        column = self._columns[role]
        try:
            moment = times.parse(row.cells[column], self._day_first)
        except times.AmbiguousDateError:
            raise self._table.fault(
                row, column, "may have its day or its month first: set day_first"
            ) from None
        if moment is None or not 1970 < moment.year < 3000:
            raise self._table.fault(row, column, "is not a date with a time")
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)

    def _place(self, row: Row) -> tuple[float, float] | None:
        degrees = []
        for role, limit in (("latitude", 90), ("longitude", 180)):
            column = self._columns.get(role)
            if column is None or row.cells[column].strip().lower() in (
                "",
                "na",
                "n/a",
                "nan",
                "null",
                "\\n",
            ):
                return None
            try:  # Degrees have no thousands, so either mark is the decimal one.
                degrees.append(float(row.cells[column].replace(",", ".").replace("−", "-")))
            except ValueError:
                degrees.append(float("nan"))
            if not abs(degrees[-1]) <= limit:
                raise self._table.fault(row, column, f"is not a {role}")
        return degrees[0], degrees[1]
