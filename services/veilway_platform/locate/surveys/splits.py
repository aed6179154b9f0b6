"""Which of a survey's scans to hold out together.

A scan's neighbours in the same walk are far more like it than a user's scan will be. So whole walks
are held out, or whole neighbourhoods if the survey has no walks that can test each other.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.geometry import square_of
from veilway_platform.locate.surveys.scans import Scans

PARTS = 10

_MIN_WALKS, _MIN_SCANS_PER_WALK = 5, 3

# The sides of neighbourhoods, in metres.
_TINY, _SMALL, _MIDDLE, _LARGE = 2, 4, 8, 12

# Of the scans, this share must have another walk in their middle-sized neighbourhood.
_MIN_OVERLAP = 1 / 3

# How many times the error may grow from single places to middle-sized neighbourhoods, where scans
# owe nothing to the one before. It is 1.2 on the Tampere survey, and about 2 on the mall's.
_MOST_GROWTH = 1.35

_ADVICE = "cover each area on two walks, make five or more, and name them in a column `walk`"


@dataclass(frozen=True)
class Split:
    held_out: str
    """What is held out, in words."""
    keys: Sequence[Hashable]
    """One for each scan. Scans with the same key are held out together."""
    doubt: str | None = None
    """Why the error on what is held out may be far from a user's."""


def choose_split(survey: Scans, units: Units, mean_error: Callable[[Split], float | None]) -> Split:
    places = Split("single places", survey.places)
    origin = survey.origin

    @cache
    def squares(side: int) -> Sequence[Hashable]:
        return [square_of(place, origin, units, side) for place in survey.places]

    def neighbourhoods(side: int) -> Split:
        """Smaller ones if the survey has too few of that side."""
        for smaller in (one for one in (_LARGE, _MIDDLE, _SMALL, _TINY) if one <= side):
            if len(set(keys := squares(smaller))) >= PARTS:
                return Split(f"neighbourhoods of {smaller} m", keys)
        return places

    if _has_walks(survey) and _overlap(survey.walks, squares(_MIDDLE)) >= _MIN_OVERLAP:
        return Split("whole walks", survey.walks)

    is_standing = len(survey.places) >= 2 * len(set(survey.places))
    small = neighbourhoods(_SMALL)
    if len(set(squares(_SMALL))) < PARTS:
        doubt = f"the survey covers little ground: {_ADVICE}"
        return small if is_standing else replace(small, doubt=doubt)
    near, far = mean_error(places), mean_error(neighbourhoods(_MIDDLE))
    if near is None or far is None or far <= _MOST_GROWTH * near:
        return neighbourhoods(_TINY)
    doubt = f"the survey seems taken on the move, with no walks that test each other: {_ADVICE}"
    return small if is_standing else replace(neighbourhoods(_LARGE), doubt=doubt)


def _has_walks(survey: Scans) -> bool:
    walks = set(survey.walks)
    return "" not in walks and _MIN_WALKS <= len(walks) <= len(survey.walks) / _MIN_SCANS_PER_WALK


def _overlap(walks: list[str], squares: Sequence[Hashable]) -> float:
    """The share of scans whose neighbourhood another walk crosses too."""
    crossing = defaultdict(set)
    for walk, square in zip(walks, squares, strict=True):
        crossing[square].add(walk)
    return sum(len(crossing[square]) > 1 for square in squares) / len(squares)
