"""Calibrates the radius that holds the truth 68% of the time, on scans that were held out.

An ordinary fix's radius is half a constant, and half in step with its neighbours' spread. That
cannot see a scan that heard too little, so those get a least radius, from scans thinned on purpose.
"""

import math
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from veilway_core import locate

from veilway_platform.locate.documents import Radius, Units
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import distance
from veilway_platform.locate.surveys.holdout import Trial
from veilway_platform.locate.surveys.scans import Scans

COVERAGE = 0.68
MIN_FIXES = 10

# A trial's map lacks a tenth of the survey. On the mall, that adds 4% to the error.
_WHOLE_MAP = 0.96
_SMALLEST_BASE_M = 0.25

# A scan is weak if it is weaker than all but this share of the survey's.
_WEAK_SHARE = 0.05
_THINNED_SCANS = 4_000
_KEPT_READINGS = (1, 1, 2, 4, 8, 16, 32)

Protocol = locate.RadioMap | locate.TiledMap


class Outcome(NamedTuple):
    """What a device knows of a fix, and the error that it does not know."""

    fix: Place
    spread: float
    strength: float
    error: float


def calibrate(
    survey: Scans, trials: Sequence[tuple[Trial, Protocol]], units: Units
) -> Radius | None:
    """None if too few scans could be held out and located."""
    ordinary: list[Outcome] = []
    thinned: list[Outcome] = []
    rng = random.Random(0)
    for trial, protocol in trials:
        radio_map = trial.radio_map
        ordinary += filter(None, outcomes(radio_map, protocol, trial.scans, trial.truths, units))
        if trial.indices:
            indices = rng.choices(trial.indices, k=_THINNED_SCANS // len(trials))
            scans = radio_map.listen(_thin(survey.scan(index), rng) for index in indices)
            truths = [survey.places[index] for index in indices]
            thinned += filter(None, outcomes(radio_map, protocol, scans, truths, units))
    if len(ordinary) < MIN_FIXES:
        return None
    usual = statistics.fmean(one.spread for one in ordinary)
    per_spread = 1 / usual if usual else 0
    ratios = [one.error / (1 + per_spread * one.spread) for one in ordinary]
    base = max(_WHOLE_MAP * _quantile(ratios, COVERAGE), _SMALLEST_BASE_M)
    weak_below = _quantile([one.strength for one in ordinary], _WEAK_SHARE)
    return Radius(base=base, slope=base * per_spread, weak=_least_radii(thinned, weak_below))


def outcomes(
    radio_map: locate.RadioMap,
    protocol: Protocol,
    scans: locate.Signals,
    truths: Sequence[Place],
    units: Units,
) -> list[Outcome | None]:
    """None for a scan that gets no fix. `protocol` is the map itself, or the map in tiles."""
    points = [Place(*place) for place in radio_map.places]

    def outcome(fix: Place, neighbours: list[int], strength: float, truth: Place) -> Outcome:
        squares = (distance(points[at], fix, units) ** 2 for at in neighbours)
        spread = math.sqrt(statistics.fmean(squares))
        return Outcome(fix, spread, strength, distance(fix, truth, units))

    each = zip(protocol.locate_plain(scans), scans.strengths(), truths, strict=True)
    return [
        outcome(Place(*found[0]), found[1], strength, truth) if found else None
        for found, strength, truth in each
    ]


def radius_of(radius: Radius, outcome: Outcome) -> float:
    """As a device works it out."""
    least = 0.0
    if radius.weak:
        strengths, metres = zip(*radius.weak, strict=True)
        least = float(np.interp(outcome.strength, strengths, metres, right=0))
    return max(radius.base + radius.slope * outcome.spread, least)


def _thin(scan: dict[str, float], rng: random.Random) -> list[tuple[str, float]]:
    return rng.sample(sorted(scan.items()), min(rng.choice(_KEPT_READINGS), len(scan)))


def _least_radii(thinned: list[Outcome], weak_below: float) -> list[tuple[float, float]]:
    """A radius for each doubling of strength. No scan's is smaller than a stronger one's."""
    bands = defaultdict(list)
    for one in thinned:
        if one.strength < weak_below:
            bands[math.floor(math.log2(one.strength))].append(one)
    knots = [(weak_below, 0.0)]
    for _, band in sorted(bands.items(), reverse=True):
        if len(band) >= MIN_FIXES:
            metres = max(_quantile([one.error for one in band], COVERAGE), knots[-1][1])
            knots.append((statistics.median(one.strength for one in band), metres))
    return knots[::-1] if len(knots) > 1 else []


def _quantile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]
