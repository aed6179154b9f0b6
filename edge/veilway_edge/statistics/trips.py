"""Trip logs, as bike-share systems publish them."""

import glob
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from veilway_files import InputError, numbers, times
from veilway_files.table import Row, Table, open_table

from veilway_edge.config import Statistics
from veilway_edge.statistics.columns import BLANKS, find_columns
from veilway_edge.statistics.durations import Durations, Sample
from veilway_edge.statistics.moments import Moments, text_of

_MAX_SECONDS = 400 * 86_400
# So many faulty trips refuse no log, whatever its size, unless they outnumber the sound ones.
_FEW = 5
# Past the first rows, one trip in so many is held against its end, in batches.
_SAMPLE_EVERY, _BATCH = 32, 50


class Trip(NamedTuple):
    start: datetime
    seconds: int
    place: tuple[float, float] | None
    """The latitude and the longitude of its start."""


@dataclass
class Counts:
    """What a log held. It has nothing of any one trip, and so a node may log it."""

    trips: int = 0
    placed: int = 0
    misplaced: int = 0
    """Trips that are kept with no place, as theirs is not on the globe."""
    skipped: int = 0
    """Trips that are dropped."""
    dropped: Counter[str] = field(default_factory=Counter)
    """Every row that is dropped, by reason: those trips, and titles, totals and the like."""


class TripLog:
    """Iterating reads the file. It may be refused after its last trip, so use none until then."""

    def __init__(self, path: Path, settings: Statistics, zone: tzinfo) -> None:
        self.path, self.settings, self._zone = path, settings, zone
        self.counts = Counts()

    def __iter__(self) -> Iterator[Trip]:
        with self.open() as reader:
            yield from reader.trips()

    @contextmanager
    def open(self) -> Iterator["Reader"]:
        """For a caller that also asks how the log was read."""
        with self._table() as table:
            columns = find_columns(table, self.settings.columns)
            moments = Moments(table, columns, self.settings, self._zone, self._find_day_first)
            reader = Reader(table, columns, moments, self.settings)
            self.counts = reader.counts
            yield reader

    def _table(self) -> AbstractContextManager[Table]:
        settings = self.settings
        return open_table(
            self.path,
            settings.decimal_mark,
            encoding=settings.encoding,
            separator=settings.separator,
        )

    def _find_day_first(self) -> bool | None:
        """By the first date that settles it."""
        with self._table() as table:
            columns = find_columns(table, self.settings.columns)
            roles = [role for role in ("start", "end") if role in columns]
            texts = (text_of(row, columns, role) for row in table.rows() for role in roles)
            return next((one for one in map(times.shows_day_first, texts) if one is not None), None)


def find_logs(settings: Statistics, folder: Path, zone: str) -> list[TripLog]:
    """`zone` is for times without an offset, unless the settings or a header name one."""
    try:
        own_zone = ZoneInfo(settings.zone or zone)
    except (KeyError, ValueError, OSError):
        raise InputError(f"{settings.zone or zone} is no time zone") from None
    paths = set[Path]()
    for pattern in settings.logs:
        if not (found := glob.glob(pattern, root_dir=folder, recursive=True)):  # noqa: PTH207
            raise InputError(f"no trip log matches {pattern}")
        paths |= {(folder / name).resolve() for name in found}
    return [TripLog(path, settings, own_zone) for path in sorted(paths)]


def read_trips(path: Path, zone: tzinfo, day_first: bool | None = None) -> Iterator[Trip]:
    """Times without an offset are in `zone`, unless the header names theirs."""
    return iter(TripLog(path, Statistics([], [], day_first=day_first), zone))


class Reader:
    """One pass over a log. A duration is used where there is one, and else the end."""

    def __init__(
        self, table: Table, columns: dict[str, int], moments: Moments, settings: Statistics
    ) -> None:
        self.table, self.columns, self.moments, self._settings = table, columns, moments, settings
        self.counts = Counts()
        self.durations = None
        if "duration" in columns:
            self.durations = Durations(table, columns["duration"], settings.duration_unit)
        self._has_places = "latitude" in columns and "longitude" in columns
        self._first_fault: InputError | None = None

    def trips(self) -> Iterator[Trip]:
        table, counts, samples = self.table, self.counts, list[Sample]()
        compared = self.durations if "end" in self.columns else None
        if compared:
            rows = (row for row in table.head if len(row.cells) >= len(table.names))
            compared.settle([one for row in rows if (one := self._sample(row, compared))])
        head_end = table.head[-1].number if table.head else 0
        for index, row in enumerate(table.rows()):
            if trip := self._trip(row):
                counts.trips += 1
                yield trip
            if compared and index % _SAMPLE_EVERY == 0 and row.number > head_end:
                if sample := self._sample(row, compared):
                    samples.append(sample)
                if len(samples) == _BATCH:
                    compared.confirm(samples)
                    samples = []
        if compared and len(samples) > _FEW:
            compared.confirm(samples)
        counts.dropped.update(table.dropped_counts())
        self._require_few_faults()

    def _trip(self, row: Row) -> Trip | None:
        if (start := self.moments.read(row, "start")) is None:
            self._skip(row, "start", "no start", "gives the trip no start")
            return None
        if self.durations and (duration := self.durations.read(row)):
            role, seconds = "duration", duration.seconds(self.durations.unit)
        elif "end" in self.columns and (end := self.moments.read(row, "end")):
            role, seconds = "end", self.moments.elapsed(start, end)
        else:
            role = "end" if "end" in self.columns else "duration"
            self._skip(row, role, "unfinished", f"gives the trip no {role}")
            return None
        if not 0 <= seconds <= _MAX_SECONDS:
            reason = "under 0 seconds" if seconds < 0 else "over 400 days"
            self._skip(row, role, reason, f"makes a trip of {reason}")
            return None
        return Trip(start, round(seconds), self._place(row) if self._has_places else None)

    def _sample(self, row: Row, durations: Durations) -> Sample | None:
        # A cell that cannot be read is no evidence. It is refused where a trip needs it.
        with suppress(InputError):
            duration = durations.read(row)
            start, end = self.moments.read(row, "start"), self.moments.read(row, "end")
            if duration and duration.amount > 0 and start and end:
                elapsed = self.moments.elapsed(start, end)
                return Sample(row, duration, end, elapsed) if elapsed >= 0 else None
        return None

    def _place(self, row: Row) -> tuple[float, float] | None:
        degrees = []
        for role, limit in (("latitude", 90), ("longitude", 180)):
            cell = row.cells[self.columns[role]]
            try:  # Degrees have no thousands, so either mark is the decimal one.
                value = float(cell.replace(",", "."))
            except ValueError:
                value = numbers.readings(cell.replace(",", ".")).get(".", math.nan)
            if not abs(value) <= limit:
                if cell.strip().lower() not in BLANKS:
                    self.counts.misplaced += 1
                    self._note_fault(row, role, f"is not a {role}")
                return None
            degrees.append(value)
        if not any(degrees):  # What a receiver with no fix gives.
            return None
        self.counts.placed += 1
        return degrees[0], degrees[1]

    def _skip(self, row: Row, role: str, reason: str, problem: str) -> None:
        self.table.drop(row, reason)
        self.counts.skipped += 1
        self._note_fault(row, role, problem)

    def _note_fault(self, row: Row, role: str, problem: str) -> None:
        if self._first_fault is None:
            self._first_fault = self.table.fault(row, self.columns[role], problem)

    def _require_few_faults(self) -> None:
        counts, percent = self.counts, self._settings.max_skipped_percent
        faulty, rows = counts.skipped + counts.misplaced, counts.trips + counts.skipped
        if faulty <= min(_FEW, rows - faulty):
            return
        if not counts.trips:
            raise InputError(f"{self._first_fault}, and no row is a usable trip: check `columns`")
        if 100 * faulty > percent * rows:
            raise InputError(
                f"{self._first_fault}. In all, {faulty:,} of {rows:,} trips are faulty, which is "
                f"over {percent:g}%: check `columns`, or raise `max_skipped_percent`"
            )
