"""When a fare rule holds."""

from collections import defaultdict
from datetime import date, datetime

from veilway_edge.gtfs.feed import Feed

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Timeframes:
    def __init__(self, feed: Feed) -> None:
        self._frames = defaultdict[str, list[tuple[int, int, str]]](list)
        for row in feed.rows("timeframes", "timeframe_group_id", "service_id"):
            frame = (
                row.seconds("start_time", 0),
                row.seconds("end_time", 86_400),
                row["service_id"],
            )
            self._frames[row["timeframe_group_id"]].append(frame)
        used = {service for frames in self._frames.values() for _, _, service in frames}
        self._weeks = {
            row["service_id"]: (
                row.day("start_date"),
                row.day("end_date"),
                [bool(row.count(day)) for day in _DAYS],
            )
            for row in feed.rows("calendar", "service_id")
            if row["service_id"] in used
        }
        self._exceptions = {
            (row["service_id"], row.day("date")): row.count("exception_type") == 1
            for row in feed.rows("calendar_dates", "service_id")
            if row["service_id"] in used
        }

    def holds(self, group: str, local: datetime) -> bool:
        second = 3600 * local.hour + 60 * local.minute + local.second
        frames = self._frames.get(group, ())
        return any(
            start <= second < end and self._runs(service, local.date())
            for start, end, service in frames
        )

    @property
    def last_day(self) -> date | None:
        added = (day for (_, day), is_added in self._exceptions.items() if is_added)
        return max((*added, *(last for _, last, _ in self._weeks.values())), default=None)

    def _runs(self, service: str, day: date) -> bool:
        first, last, weekdays = self._weeks.get(service, (date.max, date.min, []))
        return self._exceptions.get(
            (service, day), first <= day <= last and weekdays[day.weekday()]
        )
