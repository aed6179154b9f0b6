"""Which stops each route calls at, and in what order."""

import sys
from collections import defaultdict
from itertools import groupby

from veilway_edge.gtfs.feed import Feed

_MAX_STOP_TIMES = 12_000_000

Patterns = dict[str, set[tuple[str, ...]]]


def read_patterns(feed: Feed) -> Patterns:
    """Each route's distinct sequences of stops. A trip's rows are together in nearly every feed,
    and only the distinct runs of them are kept."""
    routes = {
        row["trip_id"]: sys.intern(row["route_id"])
        for row in feed.rows("trips", "trip_id", "route_id")
    }
    distinct: dict[tuple[tuple[int, str], ...], tuple[tuple[int, str], ...]] = {}
    runs = defaultdict(list)
    rows = feed.rows("stop_times", "trip_id", "stop_sequence", limit=_MAX_STOP_TIMES)
    for trip, calls in groupby(rows, key=lambda row: row["trip_id"]):
        run = tuple((row.count("stop_sequence") or 0, sys.intern(row["stop_id"])) for row in calls)
        runs[trip].append(distinct.setdefault(run, run))
    patterns = defaultdict(set)
    for trip in runs.keys() & routes.keys():
        patterns[routes[trip]].add(
            tuple(stop for _, stop in sorted(call for run in runs[trip] for call in run))
        )
    return patterns
