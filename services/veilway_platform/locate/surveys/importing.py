"""Makes a venue's map from a survey, with a report of what that kept and what it should give."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

from veilway_core import locate
from veilway_files import InputError
from veilway_files.wording import size

from veilway_platform.locate.documents import MAX_MAP_BYTES, Protocol, Radius, Tiles, Units
from veilway_platform.locate.surveys import mapping
from veilway_platform.locate.surveys.accuracy import locate_plain
from veilway_platform.locate.surveys.geometry import check_units, tell_units
from veilway_platform.locate.surveys.grids import candidate_grids, choose_grid
from veilway_platform.locate.surveys.holdout import Holdout, exact_error
from veilway_platform.locate.surveys.point_errors import point_errors
from veilway_platform.locate.surveys.radius import calibrate
from veilway_platform.locate.surveys.report import Report
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.splits import Split, choose_split
from veilway_platform.locate.surveys.tiling import Progress, Tiling, choose_tiles

DEFAULT_NEIGHBOURS = 3

# A larger map gets fewer trials, and fewer still where each is tiled several times over.
_POINTS_IN_EXACT_TRIALS, _POINTS_IN_TILED_TRIALS = 40_000, 8_000

_FINEST_GRID, _COARSEST_GRID = 0.01, 10_000

Grid = float | Literal["auto", "none"]


def parse_grid(text: str) -> Grid:
    """Raises `ValueError`."""
    if text.lower() == "auto":
        return "auto"
    if text.lower() == "none":
        return "none"
    with suppress(ValueError):
        if _FINEST_GRID <= (metres := float(text)) <= _COARSEST_GRID:
            return metres
    raise ValueError(f"a grid is from {_FINEST_GRID} to {_COARSEST_GRID:,} metres, auto or none")


@dataclass(frozen=True)
class MapOptions:
    """How to turn a survey into a map. None stands for an option that was not given."""

    neighbours: int | None = None
    max_access_points: int | None = None
    grid: Grid | None = None
    units: Units | None = None
    exact: bool | None = None


@dataclass(frozen=True)
class Import:
    """A map, its tiles, and the report on them."""

    mapped: mapping.Mapped
    tiling: Tiling
    grid: float | None
    radius: Radius | None
    point_errors_m: list[float | None]
    report: Report

    def map_json(self, protocol: Protocol, was: Protocol | None = None) -> bytes:
        """The map, as `PUT /v1/venues/{venue}` takes it for a venue whose protocol `was` that.

        It names the protocol only to change it, as a platform of release 1 refuses the field.
        """
        tiles = Tiles.of(self.tiling.tiles) if protocol == "tiled" else None
        change = protocol if was not in (None, protocol) else None
        document = self.mapped.document.model_copy(update={"protocol": change, "tiles": tiles})
        body = document.model_dump_json().encode()
        if len(body) > MAX_MAP_BYTES:
            raise InputError(
                f"the map is over {size(MAX_MAP_BYTES)}: use --grid or --max-access-points"
            )
        return body


def import_survey(
    survey: Scans, options: MapOptions, progress: Progress = lambda _done, _total: None
) -> Import:
    total = len(survey.names)
    if total > locate.MAX_ACCESS_POINTS and options.max_access_points is None:
        raise InputError(
            f"{survey.path} has {total:,} access points, and a venue takes "
            f"{locate.MAX_ACCESS_POINTS:,}: keep the strongest with --max-access-points"
        )
    units, report = tell_units(survey.places, options.units), Report()
    if options.units is None:
        check_units(survey.axes, units)
    neighbours = options.neighbours or DEFAULT_NEIGHBOURS
    given = None if isinstance(options.grid, str) else options.grid
    grids = candidate_grids(survey, units) if options.grid == "auto" else [given]

    @cache
    def build(grid: float | None, count: int) -> mapping.Mapped:
        groups = mapping.group_by_place(survey, units, grid)
        columns = mapping.strongest(survey, groups, count)
        return mapping.build_map(survey, groups, columns, neighbours, units)

    count = options.max_access_points or total
    finest = build(grids[0], count)
    holdout = Holdout(survey, finest)

    def mean_error(grid: float | None, split: Split) -> float | None:
        groups = list(mapping.group_by_place(survey, units, grid).values())
        wanted = _POINTS_IN_EXACT_TRIALS // len(finest.groups)
        return exact_error(holdout.trials(groups, split, wanted), units).mean_error_m

    split = choose_split(survey, units, lambda split: mean_error(grids[0], split))
    grid, errors = choose_grid(
        grids[:1] if split.doubt else grids, lambda grid: mean_error(grid, split)
    )
    mapped = build(grid, count)
    if mapped.document.access_points != finest.document.access_points:
        holdout = Holdout(survey, mapped)

    wanted = _POINTS_IN_TILED_TRIALS // len(mapped.groups)
    trials = list(holdout.trials(mapped.groups, split, wanted))
    tiling = choose_tiles(mapped, holdout.signals, trials, progress)
    protocols: Sequence[locate.RadioMap | locate.TiledMap] = (
        [trial.radio_map for trial in trials] if options.exact else tiling.trial_maps
    )
    tried = list(zip(trials, protocols, strict=True))
    radius = calibrate(survey, tried, units)
    truths = [truth for trial in trials for truth in trial.truths]
    fixes = [fix for trial, protocol in tried for fix in locate_plain(protocol, trial.scans)]

    report.add_survey(survey, mapped)
    report.add_grid(grid, errors, is_chosen=options.grid == "auto")
    report.add_errors(split, tiling, radius, is_tiled=not options.exact)
    report.add_protocols(mapped, tiling, is_tiled=not options.exact)
    if len(mapped.document.access_points) < total:
        whole = build(grid, locate.MAX_ACCESS_POINTS)
        unpruned = Holdout(survey, whole).trials(whole.groups, split, wanted)
        report.add_unpruned(whole, exact_error(unpruned, units))
    return Import(
        mapped, tiling, grid, radius, point_errors(mapped.document, truths, fixes), report
    )
