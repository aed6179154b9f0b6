"""A generated venue: five floors, at the size of the positioning paper's."""

import math
import random
from pathlib import Path

from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.scans import Readings, Scans

_ACCESS_POINTS, _FLOORS, _POINTS_PER_FLOOR = 241, 5, 101
_WIDTH, _DEPTH, _SPACING = 85.0, 30.0, 5.0
_SCANS_PER_POINT, _TESTS = 3, 60
_SENSITIVITY_DBM = -92

SECONDS_APART = 2
"""Of the walk's scans."""


def generate() -> tuple[Scans, Scans]:
    """A survey, and scans from a walk round one floor. They are the same each time."""
    rng = random.Random(1)
    names = [f"02:00:00:00:01:{number:02x}" for number in range(_ACCESS_POINTS)]
    radios = [
        (rng.uniform(0, _WIDTH), rng.uniform(0, _DEPTH), rng.randrange(_FLOORS)) for _ in names
    ]

    def listen(place: Place) -> Readings:
        """Log-distance path loss, with a toll for each floor and some fading."""
        heard = {}
        for column, (x, y, floor) in enumerate(radios):
            floors = abs(floor - int(place.floor or 0))
            metres = math.hypot(x - place.x, y - place.y, 1.5 + 3.5 * floors)
            dbm = round(-38 - 34 * math.log10(metres) - 9 * floors + rng.gauss(0, 4))
            if dbm >= _SENSITIVITY_DBM:
                heard[column] = float(dbm)
        return heard

    across = int(_WIDTH / _SPACING)
    surveyed = [
        Place((point % across + 0.5) * _SPACING, (point // across + 0.5) * _SPACING, str(floor))
        for floor in range(_FLOORS)
        for point in range(_POINTS_PER_FLOOR)
    ] * _SCANS_PER_POINT
    turns = (2 * math.pi * step / _TESTS for step in range(_TESTS))
    walked = [
        Place(_WIDTH * (0.5 + 0.42 * math.cos(turn)), _DEPTH * (0.5 + 0.33 * math.sin(turn)), "2")
        for turn in turns
    ]
    survey, scans = (
        Scans(Path("sample"), names, list(map(listen, places)), places)
        for places in (surveyed, walked)
    )
    return survey, scans
