"""A plan and zones for each floor of the generated venue: rooms on both sides of a hall."""

import io
from typing import Any

from PIL import Image, ImageDraw

from veilway_platform.locate.documents import Bounds, Floor, Plan, Site
from veilway_platform.locate.surveys.sample import DEPTH, FLOORS, WIDTH

_Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in metres."""

_ROOMS_A_SIDE, _ROOM_DEPTH = 5, 10.0
_DOOR_METRES = 2
_PIXELS_PER_METRE = 16


def generate_site() -> Site:
    bounds = Bounds(left=0, bottom=0, right=WIDTH, top=DEPTH)
    plan = Plan(bounds=bounds, picture=_picture())
    return Site(
        floors=[
            Floor(floor=str(floor), zones=_zones(floor), zones_on_earth=False, plan=plan)
            for floor in range(FLOORS)
        ]
    )


def _rooms() -> list[_Box]:
    width = WIDTH / _ROOMS_A_SIDE
    return [
        (at * width, bottom, (at + 1) * width, bottom + _ROOM_DEPTH)
        for bottom in (DEPTH - _ROOM_DEPTH, 0)
        for at in range(_ROOMS_A_SIDE)
    ]


def _zones(floor: int) -> dict[str, Any]:
    boxes = {f"Room {floor}{number:02}": box for number, box in enumerate(_rooms(), 1)}
    boxes["Hall"] = (0, _ROOM_DEPTH, WIDTH, DEPTH - _ROOM_DEPTH)
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {
                "type": "Polygon",
                "coordinates": [
                    [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]
                ],
            },
        }
        for name, (left, bottom, right, top) in boxes.items()
    ]
    return {"type": "FeatureCollection", "features": features}


def _picture() -> bytes:
    def pixels(left: float, bottom: float, right: float, top: float) -> list[int]:
        corners = (left, DEPTH - top, right, DEPTH - bottom)
        return [round(_PIXELS_PER_METRE * metres) for metres in corners]

    _, _, width, height = pixels(0, 0, WIDTH, DEPTH)
    picture = Image.new("L", (width, height), "white")
    pen = ImageDraw.Draw(picture)
    for left, bottom, right, top in _rooms():
        pen.rectangle(pixels(left, bottom, right, top), fill="whitesmoke", outline="black", width=2)
        wall = top if bottom == 0 else bottom
        pen.rectangle(pixels(left + 1, wall - 0.3, left + 1 + _DOOR_METRES, wall + 0.3), "white")
    pen.rectangle((0, 0, width - 1, height - 1), outline="black", width=4)
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
