"""The console's sample: floors of the generated venue, with rooms on both sides of a hall."""

import io
from typing import Any

from PIL import Image, ImageDraw

from veilway_platform.locate.documents import Bounds, Floor, Plan, Site
from veilway_platform.locate.surveys.sample import DEPTH, WIDTH, generate
from veilway_platform.locate.surveys.scans import Scans

_Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in metres."""

_FLOORS = ("0", "1", "2")
_ROOMS_A_SIDE, _ROOM_DEPTH = 5, 10.0
_DOOR_METRES = 2
_PIXELS_PER_METRE = 16


def generate_survey() -> Scans:
    """One room of each floor was locked, so that the survey has a gap to find."""
    survey, (left, bottom, right, top) = generate()[0], list(_rooms("").values())[-2]
    kept = [
        (readings, place)
        for readings, place in zip(survey.readings, survey.places, strict=True)
        if place.floor in _FLOORS and not (left < place.x < right and bottom < place.y < top)
    ]
    survey.readings, survey.places = map(list, zip(*kept, strict=True))
    return survey


def generate_site() -> Site:
    bounds = Bounds(left=0, bottom=0, right=WIDTH, top=DEPTH)
    floors = [
        Floor(
            floor=floor,
            zones=_zones(floor),
            zones_on_earth=False,
            plan=Plan(bounds=bounds, picture=_picture(floor)),
        )
        for floor in _FLOORS
    ]
    return Site(floors=floors)


def _rooms(floor: str) -> dict[str, _Box]:
    width = WIDTH / _ROOMS_A_SIDE
    boxes = (
        (at * width, bottom, (at + 1) * width, bottom + _ROOM_DEPTH)
        for bottom in (DEPTH - _ROOM_DEPTH, 0)
        for at in range(_ROOMS_A_SIDE)
    )
    return {f"Room {floor}{number:02}": box for number, box in enumerate(boxes, 1)}


def _zones(floor: str) -> dict[str, Any]:
    boxes = _rooms(floor) | {"Hall": (0, _ROOM_DEPTH, WIDTH, DEPTH - _ROOM_DEPTH)}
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


def _picture(floor: str) -> bytes:
    def pixels(left: float, bottom: float, right: float, top: float) -> list[int]:
        corners = (left, DEPTH - top, right, DEPTH - bottom)
        return [round(_PIXELS_PER_METRE * metres) for metres in corners]

    _, _, width, height = pixels(0, 0, WIDTH, DEPTH)
    picture = Image.new("L", (width, height), "white")
    pen = ImageDraw.Draw(picture)
    for name, (left, bottom, right, top) in _rooms(floor).items():
        box = pixels(left, bottom, right, top)
        pen.rectangle(box, fill="whitesmoke", outline="black", width=2)
        middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        pen.text(middle, name, fill="black", anchor="mm", font_size=1.3 * _PIXELS_PER_METRE)
        wall = top if bottom == 0 else bottom
        pen.rectangle(pixels(left + 1, wall - 0.3, left + 1 + _DOOR_METRES, wall + 0.3), "white")
    pen.rectangle((0, 0, width - 1, height - 1), outline="black", width=4)
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
