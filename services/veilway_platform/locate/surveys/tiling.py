"""Picks the number and width of a map's tiles, by the error on scans that were held out."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from veilway_core import locate

from veilway_platform.locate.surveys.accuracy import Accuracy, listen, locate_plain, measure
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.holdout import Holdout
from veilway_platform.locate.surveys.mapping import Mapped
from veilway_platform.locate.surveys.scans import Scans

Progress = Callable[[int, int], object]
"""Takes the units of work done, and those in all."""

_POINTS_PER_TILE, _WIDTHS = (26, 18, 12), (64, 128, 256)

# What tiles may lose against the exact protocol. Held-out scans measure it only roughly, so the
# choice aims at a part of it.
_ERROR_MARGIN, _FLOOR_MARGIN, _AIM = 0.05, 0.012, 0.6
_SMALLEST_ERROR_M = 1.0


@dataclass(frozen=True)
class Tiling:
    """A map's tiles, and what scans that were held out gave."""

    tiles: locate.Tiles
    compiled: locate.TiledMap
    holdout: Holdout
    exact: Accuracy
    tiled: Accuracy
    by_directory: Accuracy
    """With nothing but what every device may fetch."""

    @property
    def is_as_good(self) -> bool:
        return _loss(self.tiled, self.exact) <= 1


def choose_tiles(survey: Scans, mapped: Mapped, progress: Progress) -> Tiling:
    """The tiles with the fewest bytes that lose little, or else little more than the best do."""
    units, columns = mapped.document.units, len(mapped.document.access_points)
    sizes = [
        (round(len(mapped.groups) / points), width)
        for points, width in product(_POINTS_PER_TILE, _WIDTHS)
    ]
    holdout, signals = Holdout(survey, mapped), listen(mapped.compiled, survey)
    done, total = 0, (len(holdout) + 1) * len(sizes)

    def cut(tiler: locate.Tiler, size: tuple[int, int]) -> locate.Tiles:
        nonlocal done
        tiles, done = tiler.tiles(*size), done + 1
        progress(done, total)
        return tiles

    truths, exact_fixes = list[Place](), list[Place | None]()
    fixes, guesses = (defaultdict[int, list[Place | None]](list) for _ in range(2))
    for trial in holdout.trials(signals):
        truths += trial.truths
        exact_fixes += locate_plain(trial.radio_map, trial.scans)
        tiler = locate.Tiler(trial.rows, columns)
        for at, size in enumerate(sizes):
            tiled_map = locate.TiledMap(trial.radio_map, cut(tiler, size))
            fixes[at] += locate_plain(tiled_map, trial.scans)
            guesses[at] += [
                one and Place(*one) for one in tiled_map.locate_by_directory(trial.scans)
            ]
        del tiler  # It takes far more memory than all else here.

    exact = measure(truths, exact_fixes, units)
    tiler = locate.Tiler(signals.merged(mapped.groups)[0], columns)
    choices = []
    for at, size in enumerate(sizes):
        tiles = cut(tiler, size)
        errors = (measure(truths, found[at], units) for found in (fixes, guesses))
        choices.append(
            Tiling(tiles, locate.TiledMap(mapped.compiled, tiles), holdout, exact, *errors)
        )
    bearable = max(_AIM, 1.25 * min(_loss(choice.tiled, exact) for choice in choices))
    good = (choice for choice in choices if _loss(choice.tiled, exact) <= bearable)
    return min(good, key=lambda choice: choice.compiled.fix_bytes())


def expected_exact(survey: Scans, mapped: Mapped) -> Accuracy:
    truths, fixes = list[Place](), list[Place | None]()
    for trial in Holdout(survey, mapped).trials(listen(mapped.compiled, survey)):
        truths += trial.truths
        fixes += locate_plain(trial.radio_map, trial.scans)
    return measure(truths, fixes, mapped.document.units)


def _loss(tiled: Accuracy, exact: Accuracy) -> float:
    """The largest share of its margin that tiles use. A scan with no fix has the wrong floor."""
    error, least = tiled.mean_error_m or 0, exact.mean_error_m or 0
    farther = (error - least) / max(least, _SMALLEST_ERROR_M)
    wrong = (exact.floor_hit_rate or 0) - (tiled.floor_hit_rate or 0)
    refused = (tiled.refused - exact.refused) / max(exact.scans, 1)
    return max(farther / _ERROR_MARGIN, (wrong + refused) / _FLOOR_MARGIN)
