"""Picks the number and width of a map's tiles, by the error on scans that were held out."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, product

from veilway_core import locate

from veilway_platform.locate.surveys.accuracy import (
    Accuracy,
    locate_by_directory,
    locate_plain,
    measure,
)
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.holdout import Trial, exact_error
from veilway_platform.locate.surveys.mapping import Mapped

Progress = Callable[[int, int], object]
"""Takes the units of work done, and those in all."""

_Locator = Callable[[locate.TiledMap, locate.Signals], list[Place | None]]

_POINTS_PER_TILE, _WIDTHS = (26, 18, 12), (64, 128, 256)

# With its headers, a fix is then within 260 KB.
_MOST_BYTES = 258_000

# What tiles may lose against the exact protocol. Held-out scans measure it only roughly, so the
# choice aims at a part of it.
_ERROR_MARGIN, _FLOOR_MARGIN, _AIM = 0.05, 0.012, 0.6
_SMALLEST_ERROR_M = 1.0


@dataclass(frozen=True)
class Tiling:
    """A map's tiles, and what scans that were held out gave."""

    tiles: locate.Tiles
    compiled: locate.TiledMap
    trial_maps: list[locate.TiledMap]
    """Each trial's map, with tiles of the same size."""
    exact: Accuracy
    tiled: Accuracy
    by_directory: Accuracy
    """With nothing but what every device may fetch."""

    @property
    def is_as_good(self) -> bool:
        return _loss(self.tiled, self.exact) <= 1


def choose_tiles(
    mapped: Mapped, signals: locate.Signals, trials: list[Trial], progress: Progress
) -> Tiling:
    """The tiles with the fewest bytes that lose little, or else little more than the best do."""
    counts = [round(len(mapped.groups) / points) for points in _POINTS_PER_TILE]
    sizes, done = list(product(counts, _WIDTHS)), count(1)

    def cut(rows: locate.Signals) -> list[locate.Tiles]:
        """The rows' tiles in each size."""
        tiler, cuts = locate.Tiler(rows, len(mapped.document.access_points)), []
        for size in sizes:
            cuts.append(tiler.tiles(*size))
            progress(next(done), (len(trials) + 1) * len(sizes))
        return cuts

    trial_cuts = [(trial, cut(trial.rows)) for trial in trials]
    truths = [truth for trial in trials for truth in trial.truths]

    def trial_maps(size: int) -> list[locate.TiledMap]:
        return [locate.TiledMap(trial.radio_map, cuts[size]) for trial, cuts in trial_cuts]

    def error(size: int, locate_all: _Locator) -> Accuracy:
        maps = zip(trial_maps(size), trials, strict=True)
        fixes = [fix for tiled_map, trial in maps for fix in locate_all(tiled_map, trial.scans)]
        return measure(truths, fixes, mapped.document.units)

    exact = exact_error(trials, mapped.document.units)
    cuts = cut(signals.merged(mapped.groups)[0])
    maps = [locate.TiledMap(mapped.compiled, tiles) for tiles in cuts]
    costs = [tiled_map.fix_bytes() for tiled_map in maps]
    affordable = [size for size, cost in enumerate(costs) if cost <= max(_MOST_BYTES, min(costs))]
    errors = {size: error(size, locate_plain) for size in affordable}
    losses = {size: _loss(one, exact) for size, one in errors.items()}
    bearable = max(_AIM, 1.25 * min(losses.values()))
    best = min((size for size in affordable if losses[size] <= bearable), key=costs.__getitem__)
    by_directory = error(best, locate_by_directory)
    return Tiling(cuts[best], maps[best], trial_maps(best), exact, errors[best], by_directory)


def _loss(tiled: Accuracy, exact: Accuracy) -> float:
    """The largest share of its margin that tiles use. A scan with no fix has the wrong floor."""
    error, least = tiled.mean_error_m or 0, exact.mean_error_m or 0
    farther = (error - least) / max(least, _SMALLEST_ERROR_M)
    wrong = (exact.floor_hit_rate or 0) - (tiled.floor_hit_rate or 0)
    refused = (tiled.refused - exact.refused) / max(exact.scans, 1)
    return max(farther / _ERROR_MARGIN, (wrong + refused) / _FLOOR_MARGIN)
