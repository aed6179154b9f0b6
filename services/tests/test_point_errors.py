"""The error around each reference point, against a plain computation."""

import math
import random
import statistics

import pytest
from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.point_errors import point_errors

# At latitude 60°.
METRES_PER_DEGREE = 111_195.08 / 2, 111_195.08


@pytest.mark.parametrize("units", ["metres", "degrees"])
def test_a_point_has_the_mean_error_of_the_nearest_scans_on_its_floor(units):
    rng = random.Random(0)

    def place(x, y, floor):
        if units == "degrees":
            x, y = 10 + x / METRES_PER_DEGREE[0], 60 + y / METRES_PER_DEGREE[1]
        return Place(x, y, floor)

    def somewhere(width, floors):
        return rng.uniform(0, width), rng.uniform(0, 30), rng.choice(floors)

    points = [somewhere(120, "abc") for _ in range(60)]
    scans = [(somewhere(60, "ab"), rng.choice([None, 1, 4, 16])) for _ in range(150)]
    expected = []
    for *point, floor in points:
        gaps = sorted(
            (math.dist(point, at[:2]), error) for at, error in scans if error and at[2] == floor
        )
        near = [error for gap, error in gaps[:8] if gap <= 20]
        expected.append(pytest.approx(statistics.fmean(near), abs=0.06) if near else None)

    rows = [{**place(*one)._asdict(), "columns": [], "values": []} for one in points]
    radio_map = RadioMap(access_points=[], reference_points=rows, units=units)
    truths = [place(*at) for at, _ in scans]
    fixes = [error and place(x + error, y, floor) for (x, y, floor), error in scans]
    assert point_errors(radio_map, truths, fixes) == expected
    assert 10 < expected.count(None) < 50
