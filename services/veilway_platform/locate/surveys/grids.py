"""Picks the grid that merges a survey's places, by the error on scans that were held out."""

from collections.abc import Callable

from veilway_core import locate

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.mapping import group_by_square
from veilway_platform.locate.surveys.scans import Scans

_METRES = (2.0, 4.0, 8.0)
_LAST_RESORTS = (16.0, 32.0, 64.0)

# A map this small is cheap already, and its survey too small to tell grids apart.
_FEW_PLACES = 200

# What a coarser grid may add to the least error.
_MARGIN = 0.03


def candidate_grids(survey: Scans, units: Units) -> list[float | None]:
    """Those that fit a venue, finest first. None merges nothing, and a grid must halve that."""
    places = len(group_by_square(survey, units, None))
    if places <= _FEW_PLACES:
        return [None]
    fits = places <= locate.MAX_REFERENCE_POINTS
    most = places // 2 if fits else locate.MAX_REFERENCE_POINTS

    def small_enough(grids: tuple[float, ...]) -> list[float | None]:
        return [grid for grid in grids if len(group_by_square(survey, units, grid)) <= most]

    if fits:
        return [None, *small_enough(_METRES)]
    return small_enough(_METRES) or small_enough(_LAST_RESORTS)[:1] or [None]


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
