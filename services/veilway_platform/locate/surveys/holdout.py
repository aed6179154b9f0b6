"""Maps made without a part of their survey, and how well they locate that part."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from veilway_core import locate

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.accuracy import Accuracy, listen, locate_plain, measure
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.mapping import Mapped, centre
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.splits import PARTS, Split

_MIN_TRIALS = 2
_SCANS_PER_TRIAL = 1_000


@dataclass(frozen=True)
class Trial:
    """A map made without some scans, and those scans."""

    radio_map: locate.RadioMap
    rows: locate.Signals
    scans: locate.Signals
    truths: list[Place]
    indices: list[int]
    """Where the scans are in the survey."""


class Holdout:
    def __init__(self, survey: Scans, mapped: Mapped) -> None:
        """The trials' maps have the access points of `mapped`."""
        self._survey, self._radio_map = survey, mapped.compiled
        self.signals = listen(mapped.compiled, survey)
        # In the order of places, so that the order of the survey's rows changes nothing.
        heard = (index for index, readings in enumerate(survey.readings) if readings)
        self._order = sorted(heard, key=lambda index: survey.places[index][:2])

    def trials(self, whole: list[list[int]], split: Split, wanted: int) -> Iterator[Trial]:
        """`whole` has the scans of each reference point, before any is held out."""
        places, parts = self._survey.places, self._deal(split)
        for part in parts[: max(_MIN_TRIALS, wanted)] if len(parts) > 1 else []:
            held = set(part)
            rest = ([index for index in group if index not in held] for group in whole)
            groups = [group for group in rest if group]
            rows, kept = self.signals.merged(groups)
            sample = part[:: len(part) // _SCANS_PER_TRIAL + 1]
            scans, heard = self.signals.merged([[index] for index in sample])
            if kept:
                points = [centre([places[index] for index in groups[at]]) for at in kept]
                indices = [sample[at] for at in heard]
                radio_map = self._radio_map.with_rows(points, rows)
                yield Trial(radio_map, rows, scans, [places[index] for index in indices], indices)

    def _deal(self, split: Split) -> list[list[int]]:
        distinct = list(dict.fromkeys(split.keys[index] for index in self._order))
        random.Random(0).shuffle(distinct)
        part_of = {key: at % PARTS for at, key in enumerate(distinct)}
        parts: list[list[int]] = [[] for _ in distinct[:PARTS]]
        for index in self._order:
            parts[part_of[split.keys[index]]].append(index)
        return parts


def exact_error(trials: Iterable[Trial], units: Units) -> Accuracy:
    truths: list[Place] = []
    fixes: list[Place | None] = []
    for trial in trials:
        truths += trial.truths
        fixes += locate_plain(trial.radio_map, trial.scans)
    return measure(truths, fixes, units)
