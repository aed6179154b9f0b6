"""When a log's trips start and end: the order of day and month, and the time zone."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo

from veilway_files import InputError, times
from veilway_files.table import Row, Table

from veilway_edge.config import Statistics
from veilway_edge.statistics.columns import BLANKS

_DAY = timedelta(days=1)


class Moments:
    def __init__(
        self,
        table: Table,
        columns: dict[str, int],
        settings: Statistics,
        zone: tzinfo,
        find_day_first: Callable[[], bool | None],
    ) -> None:
        """`find_day_first` searches the whole log, and is called only if a date needs it."""
        self._table, self._columns, self._settings = table, columns, settings
        self._find_day_first: Callable[[], bool | None] | None = find_day_first
        self.day_first = settings.day_first
        self.zone = zone
        """That of the settings, or else the round's."""
        self.named_zones = _named_zones(table, columns)
        self.has_naive_times = False
        roles = columns.keys() & {"start", "end"}
        self._zone_is_stated_twice = bool(settings.zone) and roles <= self.named_zones.keys()

    def read(self, row: Row, role: str) -> datetime | None:
        """The start or the end. None if the row has none."""
        text = text_of(row, self._columns, role)
        try:
            moment = times.parse(text, self.day_first)
        except times.AmbiguousDateError:
            self._settle_order(row, role)
            moment = times.parse(text, self.day_first)
        if moment is None:
            if text.strip().lower() in BLANKS or text.startswith("0000-00-00"):
                return None
            raise self._unreadable(row, role, text)
        if not 1970 < moment.year < 3000:  # Databases write such years for no time at all.
            return None
        if moment.tzinfo:
            return moment
        self.has_naive_times = True
        if (zone := self.named_zones.get(role)) is None:
            zone = self.zone
        elif self._zone_is_stated_twice and zone.utcoffset(moment) != self.zone.utcoffset(moment):
            raise InputError(
                f"{self._table.path} has a header that gives its times in {zone}, and `zone` is "
                f"{self._settings.zone}: leave `zone` out, or correct it or the header"
            )
        return datetime.combine(moment, moment.time(), zone)

    def elapsed(self, start: datetime, end: datetime) -> float:
        """In seconds. It is negative if no change of the clocks puts the end after the start."""
        if start.utcoffset() == end.utcoffset() and start <= end:
            seconds = (end - start).total_seconds()
        else:
            # An hour comes twice when the clocks go back, and the shorter trip is the likelier.
            spans = [
                (_universal(end, last) - _universal(start, first)).total_seconds()
                for first in (0, 1)
                for last in (0, 1)
            ]
            seconds = min((span for span in spans if span >= 0), default=spans[0])
        # An end with no date of its own may be past midnight.
        if seconds < 0 and start - end > _DAY / 2 and shares_date(self._columns):
            return self.elapsed(start, end + _DAY)
        return seconds

    def _settle_order(self, row: Row, role: str) -> None:
        if self._find_day_first:
            self.day_first, self._find_day_first = self._find_day_first(), None
        if self.day_first is None:
            column = self._columns.get(f"{role}_date", self._columns[role])
            raise self._table.fault(
                row, column, "may have its day or its month first: set day_first"
            ) from None

    def _unreadable(self, row: Row, role: str, text: str) -> InputError:
        column, date = self._columns[role], self._columns.get(f"{role}_date")
        if times.is_moment(text):
            first = "day" if self.day_first else "month"
            source = "other dates show" if self._settings.day_first is None else "`day_first` says"
            problem = f"does not have its {first} first, as {source}: check `day_first`"
            return self._table.fault(row, column if date is None else date, problem)
        if date is not None and times.is_clock(row.cells[column]):
            return self._table.fault(row, date, f"is not a date: check `columns.{role}_date`")
        return self._table.fault(
            row,
            column,
            f"is not a date with a time: check `columns.{role}`, and for a date in a column of "
            f"its own, `columns.{role}_date`",
        )


def text_of(row: Row, columns: dict[str, int], role: str) -> str:
    """The start or the end, with its date if that has a column of its own."""
    text = row.cells[columns[role]]
    date = columns.get(f"{role}_date")
    if date is None or text.strip().lower() in BLANKS:
        return text
    return "" if row.cells[date].strip().lower() in BLANKS else times.join(row.cells[date], text)


def shares_date(columns: dict[str, int]) -> bool:
    """Whether one column holds the date of both the start and the end."""
    return "end_date" in columns and columns["end_date"] == columns.get("start_date")


def _named_zones(table: Table, columns: dict[str, int]) -> dict[str, tzinfo]:
    """The zones in the header. One serves both times, unless the other is called local."""
    names = {
        role: " ".join(
            table.names[columns[one]] for one in (role, f"{role}_date") if one in columns
        )
        for role in ("start", "end")
    }
    zones = {role: zone for role, name in names.items() if (zone := times.zone_in(name))}
    for zone in list(zones.values()):
        zones = {role: zone for role in names if "local" not in names[role].lower()} | zones
    return zones


def _universal(moment: datetime, fold: int) -> datetime:
    return moment.replace(fold=fold).astimezone(UTC)
