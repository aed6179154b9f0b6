"""Picks the grid that merges a survey's places, by the error on scans that were held out."""

from collections.abc import Callable
from functools import cache

from veilway_core import locate

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.mapping import group_by_square
from veilway_platform.locate.surveys.scans import Scans

_METRES = (2.0, 4.0, 8.0)
_LAST_RESORTS = (16.0, 32.0, 64.0)

# A map this small is cheap already, and its survey too small to tell grids apart.
_FEW_PLACES = 200

# If the finest grid leaves this share of the places, they lie apart by plan. Holding one out then
# leaves a hole that the real map lacks, which would flatter a coarse grid.
_APART = 0.9

# What a coarser grid may add to the least error.
_MARGIN = 0.05


def candidate_grids(survey: Scans, units: Units) -> list[float | None]:
    """Those that fit a venue, finest first. None merges nothing, and a grid must halve that."""

    @cache
    def points(grid: float | None) -> int:
        return len(group_by_square(survey, units, grid))

    def within(most: int, grids: tuple[float, ...]) -> list[float | None]:
        return [grid for grid in grids if points(grid) <= most]

    places, limit = points(None), locate.MAX_REFERENCE_POINTS
    if places > limit:
        return within(limit, _METRES) or within(limit, _LAST_RESORTS)[:1] or [None]
    if places <= _FEW_PLACES or points(_METRES[0]) > _APART * places:
        return [None]
    return [None, *within(places // 2, _METRES)]


def choose_grid(
    candidates: list[float | None], mean_error: Callable[[float | None], float | None]
) -> tuple[float | None, dict[float | None, float]]:
    """The coarsest that is about as good as the best, and the error with each."""
    if len(candidates) == 1:
        return candidates[0], {}
    errors = {grid: error for grid in candidates if (error := mean_error(grid)) is not None}
    bearable = (1 + _MARGIN) * min(errors.values(), default=0)
    good = [grid for grid, error in errors.items() if error <= bearable]
    return good[-1] if good else candidates[0], errors
