"""What a trip log's columns, unit and zone were taken to be, in words for its owner.

It quotes a trip, so a running node never logs it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from veilway_edge.config import Statistics
from veilway_edge.statistics.durations import Durations
from veilway_edge.statistics.moments import shares_date
from veilway_edge.statistics.trips import Reader, Trip, TripLog


class Report(NamedTuple):
    trips: int
    lines: list[str]
    warnings: list[str]


def check_log(log: TripLog, take: Callable[[Trip], None] = lambda _: None) -> Report:
    """Reads the whole log, and gives each trip to `take`."""
    first = None
    with log.open() as reader:
        for trip in reader.trips():
            first = first or trip
            take(trip)
    heading, *notes = reader.table.notes()
    details = [*_choices(reader, log.settings), *notes, *_findings(reader, first)]
    warnings = [f"{log.path}: {warning}" for warning in _warnings(reader, log.settings)]
    return Report(reader.counts.trips, [heading, *(f"  {line}" for line in details)], warnings)


def _choices(reader: Reader, settings: Statistics) -> Iterator[str]:
    names, moments = reader.table.names, reader.moments
    columns = (f"{role} is {names[at][:40]!r}" for role, at in reader.columns.items())
    yield f"`columns`: {', '.join(columns)}."
    if shares_date(reader.columns):
        yield "An end is on the day of its start, or past midnight, on the next."
    if reader.durations is None:
        yield "A trip lasts from its start to its end."
    else:
        yield f"`duration_unit`: {_unit(reader.durations, settings)}."
    yield f"`zone`: {_zone(reader, settings)}."
    if moments.day_first is not None:
        source = "as the dates show" if settings.day_first is None else "as set"
        yield f"`day_first`: the {'day' if moments.day_first else 'month'} comes first, {source}."


def _unit(durations: Durations, settings: Statistics) -> str:
    if not durations.has_bare_numbers:
        unit = "each duration gives its own"
    elif settings.duration_unit:
        unit = f"{durations.unit}, as set"
    elif durations.named_unit:
        unit = f"{durations.unit}, as the header says"
    else:
        unit = f"{durations.unit}, {'as the ends show' if durations.compared else 'by default'}"
    if not durations.compared:
        return f"{unit}. There are no ends to check that against"
    return (
        f"{unit}. Of {durations.compared:,} held against their ends, {durations.agreeing:,} agree"
    )


def _zone(reader: Reader, settings: Statistics) -> str:
    moments = reader.moments
    if not moments.has_naive_times:
        return "not needed, as every time fixes its own"
    usual = f"{settings.zone}, as set" if settings.zone else f"the round's, here {moments.zone}"
    named = {role: f"{zone}, as the header says" for role, zone in moments.named_zones.items()}
    start, end = named.get("start", usual), named.get("end", usual)
    return f"{start}; for the ends, {end}" if "end" in reader.columns and start != end else start


def _findings(reader: Reader, first: Trip | None) -> Iterator[str]:
    counts = reader.counts
    yield (
        f"Trips: {counts.trips:,} read, {counts.placed:,} with a place, {counts.skipped:,} skipped."
    )
    if first:
        place = " at {:.5f}, {:.5f}".format(*first.place) if first.place else ""
        start = f"{first.start.day} {first.start:%B %Y, %H:%M %Z}"
        yield f"The first starts on {start}{place}, and lasts {first.seconds:,} s."


def _warnings(reader: Reader, settings: Statistics) -> Iterator[str]:
    counts, durations = reader.counts, reader.durations
    if not counts.trips:
        yield "it has no trips."
    elif not counts.placed:
        yield (
            "no trip has a place, so none counts in a cell. `columns.latitude` and "
            "`columns.longitude` name the start's."
        )
    if counts.misplaced:
        yield f"left out the place of {counts.misplaced:,} of its trips, as it is not on the globe."
    if durations and durations.has_bare_numbers and not durations.compared:
        if not (settings.duration_unit or durations.named_unit):
            yield "nothing shows the durations' unit. If it is not seconds, set `duration_unit`."
        elif durations.named_unit not in (None, durations.unit):
            yield (
                f"`duration_unit` is {durations.unit}, though the header says "
                f"{durations.named_unit}."
            )
