"""A floor is drawn true to shape, with its plan upright, whatever its frame."""

import math
import re

import pytest
from veilway_gateway.console.drawing import draw_floor
from veilway_platform.locate.documents import Floor, RadioMap

from tests.console.files import degrees, zones_json

# In metres east and north: the corners of the zone, and then a point inside it.
PLACES = [(0, 0), (20, 0), (20, 10), (0, 10), (5, 2)]
FRAMES = {
    "metres": lambda east, north: (east + 500_000, north - 7),
    "mirrored": lambda east, north: (east, -north),
    "turned over": lambda east, north: (-east, -north),
    "degrees": degrees,
}


def corners(path):
    numbers = [*map(int, re.findall(r"-?\d+", path.replace("h0", "")))]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


@pytest.mark.parametrize("has_plan", [True, False])
@pytest.mark.parametrize("name", FRAMES)
def test_points_zones_and_the_plan_lie_on_each_other(name, has_plan):
    frame, units = FRAMES[name], "degrees" if name == "degrees" else "metres"
    places = [dict(zip("xy", frame(*one), strict=True)) for one in PLACES]
    tied = [
        place | dict(zip(("longitude", "latitude"), degrees(*one), strict=True))
        for place, one in zip(places, PLACES, strict=True)
    ]
    bounds = dict(zip(("left", "bottom", "right", "top"), frame(0, 0) + frame(20, 10), strict=True))
    floor = Floor(
        control_points=tied if units == "metres" else [],
        zones=zones_json("Shop"),
        plan={"bounds": bounds, "picture": b""} if has_plan else None,
    )
    points = [place | {"columns": [], "values": []} for place in places]
    radio_map = RadioMap(access_points=[], reference_points=points, units=units)
    drawing = draw_floor(radio_map, [1, 3, 5, 8, 99], floor)

    assert [patch.band for patch in drawing.patches] == [0, 1, 2, 3, 5]
    drawn = [corners(patch.path)[0] for patch in drawing.patches]
    metre = drawing.canvas.metre
    for corner, point in zip(corners(drawing.zones[0].path), drawn, strict=False):
        assert math.dist(corner, point) < 0.01 * metre
    turn = -1 if name == "turned over" and not has_plan else 1
    for (east, north), (x, y) in zip(PLACES, drawn, strict=True):
        offset = (x - drawn[0][0]) / metre, (drawn[0][1] - y) / metre
        assert offset == pytest.approx((turn * east, turn * north), abs=0.1)
        assert 0 < x < drawing.canvas.size[0] and 0 < y < drawing.canvas.size[1]
    if has_plan:
        assert drawing.plan_corners == [list(drawn[3]), list(drawn[1])]
