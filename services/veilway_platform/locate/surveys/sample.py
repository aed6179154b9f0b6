"""A generated venue: five floors, at the size of the positioning paper's."""

import math
import random
from pathlib import Path

from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.scans import Readings, Scans

FLOORS, WIDTH, DEPTH = 5, 85.0, 30.0

_ACCESS_POINTS, _POINTS_PER_FLOOR, _SPACING = 241, 101, 5.0
_SCANS_PER_POINT, _TESTS = 3, 60
_SENSITIVITY_DBM = -92

SECONDS_APART = 2
"""Of the walk's scans."""


def generate() -> tuple[Scans, Scans]:
    """A survey, and scans from a walk round one floor. They are the same each time."""
    rng = random.Random(1)
    names = [f"02:00:00:00:01:{number:02x}" for number in range(_ACCESS_POINTS)]
    radios = [(rng.uniform(0, WIDTH), rng.uniform(0, DEPTH), rng.randrange(FLOORS)) for _ in names]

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

    across = int(WIDTH / _SPACING)
    surveyed = [
        Place((point % across + 0.5) * _SPACING, (point // across + 0.5) * _SPACING, str(floor))
        for floor in range(FLOORS)
        for point in range(_POINTS_PER_FLOOR)
    ] * _SCANS_PER_POINT
    turns = (2 * math.pi * step / _TESTS for step in range(_TESTS))
    walked = [
        Place(WIDTH * (0.5 + 0.42 * math.cos(turn)), DEPTH * (0.5 + 0.33 * math.sin(turn)), "2")
        for turn in turns
    ]
    survey, scans = (
        Scans(Path("sample"), names, list(map(listen, places)), places)
        for places in (surveyed, walked)
    )
    return survey, scans
