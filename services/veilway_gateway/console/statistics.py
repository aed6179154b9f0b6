"""Rounds of statistics, as a map and by hour."""

import math
from typing import NamedTuple

from fastapi import APIRouter, Response
from veilway_platform.statistics.documents import Cell, Grid

from veilway_gateway import statistics
from veilway_gateway.console.providers import ProviderVisit
from veilway_gateway.console.rendering import download
from veilway_gateway.statistics import RoundId

router = APIRouter(prefix="/statistics")

_SHADES = 5


class _Square(NamedTuple):
    column: int
    row: int
    """From the north."""
    shade: int
    cell: Cell


class _Map(NamedTuple):
    """A cell is drawn as a square, which on the ground it nearly is."""

    columns: int
    rows: int
    squares: list[_Square]
    most_trips: list[int]
    """For each shade."""


@router.get("")
def rounds_page(visit: ProviderVisit) -> Response:
    return visit.page("rounds.html", rounds=statistics.list_rounds(visit.request, visit.tenant))


@router.get("/{round}")
def round_page(visit: ProviderVisit, round_id: RoundId) -> Response:
    found = visit.store.rounds.get(visit.tenant, round_id)
    grid, cells = found.terms.grid, found.result.cells if found.result else []
    return visit.page("round.html", round=found, map=_map(grid, cells) if grid and cells else None)


@router.get("/{round}/csv")
def round_csv(visit: ProviderVisit, round_id: RoundId) -> Response:
    table = statistics.round_as_csv(visit.store.rounds.get(visit.tenant, round_id))
    return download(table, "text/csv", f"statistics-{round_id}.csv")


@router.post("/{round}/delete")
def submit_round_deletion(visit: ProviderVisit, round_id: RoundId) -> Response:
    statistics.delete_round(visit.request, visit.tenant, round_id)
    return visit.done("statistics", "Deleted the round.")


def _map(grid: Grid, cells: list[Cell]) -> _Map:
    """Shades go by the square root, or the busiest cell would leave all others pale."""
    compiled, busiest = grid.compile(), max(cell.trips for cell in cells)
    most_trips = sorted({math.ceil(busiest * (at / _SHADES) ** 2) for at in range(1, _SHADES + 1)})
    squares = [
        _Square(
            column=round((cell.west - grid.west) / (grid.east - grid.west) * compiled.columns),
            row=round((grid.north - cell.north) / (grid.north - grid.south) * compiled.rows),
            shade=sum(cell.trips > most for most in most_trips),
            cell=cell,
        )
        for cell in cells
    ]
    return _Map(compiled.columns, compiled.rows, squares, most_trips)
