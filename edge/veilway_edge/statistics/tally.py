"""A provider's own trips and seconds, by hour and by cell."""

from collections.abc import Iterable
from zoneinfo import ZoneInfo

from veilway_core.tasks import HOURS, Grid, RoundTerms
from veilway_files import InputError

from veilway_edge.statistics.trips import Trip

# Ten providers' sums then stay under half the plaintext modulus.
_MAX_SUM = 50_000_000_000


def tally(trips: Iterable[Trip], terms: RoundTerms) -> list[int]:
    zone, vector = ZoneInfo(terms.zone), [0] * 2 * (HOURS + terms.cells)
    for trip in trips:
        start = trip.start.astimezone(zone)
        if terms.first_day <= start.date() <= terms.last_day:
            cell = _cell(terms.grid, *trip.place) if terms.grid and trip.place else None
            for place in [start.hour] if cell is None else [start.hour, HOURS + cell]:
                vector[2 * place] += 1
                vector[2 * place + 1] += trip.seconds
    if max(vector) > _MAX_SUM:
        raise InputError(f"an hour or a cell has over {_MAX_SUM:,} seconds: shorten the period")
    return vector


def _cell(grid: Grid, latitude: float, longitude: float) -> int | None:
    if not (grid.south <= latitude < grid.north and grid.west <= longitude < grid.east):
        return None
    row = int((latitude - grid.south) / (grid.north - grid.south) * grid.rows)
    column = int((longitude - grid.west) / (grid.east - grid.west) * grid.columns)
    return min(row, grid.rows - 1) * grid.columns + min(column, grid.columns - 1)
