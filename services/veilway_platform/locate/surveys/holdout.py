"""Parts of a survey to hold out, and the maps that the rest of it makes.

A scan's neighbours in the same walk are far more like it than a user's scan will be. So whole walks
are held out, or whole neighbourhoods if the survey names no walks.
"""

import math
import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from veilway_core import locate

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import to_metres
from veilway_platform.locate.surveys.mapping import Mapped, centre
from veilway_platform.locate.surveys.scans import Scans

# The side of a neighbourhood. A survey on the move needs the larger: its next scan is a step away.
_METRES_STANDING, _METRES_MOVING = 4, 8

_PARTS = 10
_MIN_WALKS, _MIN_SCANS_PER_WALK = 5, 3

# Each trial tiles a map several times over, so a larger survey gets fewer.
_POINTS_IN_TRIALS, _MIN_TRIALS = 8_000, 2
_SCANS_PER_TRIAL = 1_000


@dataclass(frozen=True)
class Trial:
    """A map made without some scans, and those scans."""

    radio_map: locate.RadioMap
    rows: locate.Signals
    scans: locate.Signals
    truths: list[Place]


class Holdout:
    def __init__(self, survey: Scans, mapped: Mapped) -> None:
        self._survey, self._mapped = survey, mapped
        self.parts, keys = _split(survey, mapped.document.units)
        """What is held out, in words."""
        # In the order of places, so that the order of the survey's rows changes nothing.
        heard = (index for index, readings in enumerate(survey.readings) if readings)
        order = sorted(heard, key=lambda index: survey.places[index][:2])
        parts = _deal(order, keys)
        wanted = max(_MIN_TRIALS, _POINTS_IN_TRIALS // len(mapped.groups))
        self._parts = parts[:wanted] if len(parts) > 1 else []

    def __len__(self) -> int:
        return len(self._parts)

    def trials(self, signals: locate.Signals) -> Iterator[Trial]:
        """`signals` are those of the survey's scans."""
        places = self._survey.places
        for part in self._parts:
            held = set(part)
            rest = (
                [index for index in group if index not in held] for group in self._mapped.groups
            )
            groups = [group for group in rest if group]
            rows, kept = signals.merged(groups)
            sample = part[:: len(part) // _SCANS_PER_TRIAL + 1]
            scans, heard = signals.merged([[index] for index in sample])
            if kept:
                points = [centre([places[index] for index in groups[at]]) for at in kept]
                radio_map = self._mapped.compiled.with_rows(points, rows)
                yield Trial(radio_map, rows, scans, [places[sample[at]] for at in heard])


def _split(survey: Scans, units: Units) -> tuple[str, Sequence[Hashable]]:
    """What to hold out, and which of those each scan is in."""
    walks = set(survey.walks)
    if "" not in walks and _MIN_WALKS <= len(walks) <= len(survey.walks) / _MIN_SCANS_PER_WALK:
        return "whole walks", survey.walks
    is_standing = len(survey.places) >= 2 * len(set(survey.places))
    side = _METRES_STANDING if is_standing else _METRES_MOVING
    origin = min(survey.places, key=lambda place: place[:2])
    squares = [
        (*(math.floor(metres / side) for metres in to_metres(place, origin, units)), *place[2:])
        for place in survey.places
    ]
    if len(set(squares)) < _PARTS:
        return "single places", survey.places
    return f"neighbourhoods of {side} m", squares


def _deal(scans: list[int], keys: Sequence[Hashable]) -> list[list[int]]:
    """Scans with one key go to one part."""
    distinct = list(dict.fromkeys(keys[index] for index in scans))
    random.Random(0).shuffle(distinct)
    part_of = {key: at % _PARTS for at, key in enumerate(distinct)}
    parts: list[list[int]] = [[] for _ in distinct[:_PARTS]]
    for index in scans:
        parts[part_of[keys[index]]].append(index)
    return parts
