"""The tiled hall's site, and what independent libraries make of its places."""

import base64
import io
import json

import pytest
from PIL import Image
from pyproj import Proj
from shapely import Point, box
from shapely.geometry import mapping

ACCURACY = 2.5
PLAN_BOUNDS = {"left": -1, "bottom": -2, "right": 15, "top": 10}
PROPERTIES = {"offer": "2 für 1", "percent": 50, "days": ["Mo", "Tu"], "open": True}
ZONES = {
    "1": {"lobby": box(-20, -20, 20, 20)},
    "2": {
        "gallery": box(-30, -30, 30, 30),
        "café": box(0, 0, 18, 18),
        "balcony": box(-40, -40, 40, 40) - box(-35, -35, 35, 35),
    },
}
_TO_EARTH = Proj(proj="aeqd", lon_0=16.37, lat_0=48.21, ellps="WGS84")
_DEGREES_IN_5_CM = 0.05 / 111_000


def picture():
    Image.new("L", (4, 3)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def floors():
    """Only the second has control points and a plan."""
    points = [{"x": x, "y": y} | _on_earth(x, y) for x, y in [(0, 0), (40, 0), (0, 30)]]
    plan = {"bounds": PLAN_BOUNDS, "picture": base64.b64encode(picture()).decode()}
    first, second = (
        {"floor": floor, "zones": _collection(zones), "zones_on_earth": False}
        for floor, zones in ZONES.items()
    )
    return [first, second | {"control_points": points, "plan": plan}]


def fix(x, y, floor):
    shapes = sorted(ZONES[floor].items(), key=lambda zone: zone[1].area)
    texts = {
        name: one if isinstance(one, str) else json.dumps(one, separators=(",", ":"))
        for name, one in PROPERTIES.items()
    }
    zones = [
        {"name": name, "properties": texts} for name, shape in shapes if shape.contains(Point(x, y))
    ]
    degrees = {
        name: pytest.approx(value, abs=_DEGREES_IN_5_CM) if floor == "2" else None
        for name, value in _on_earth(x, y).items()
    }
    return {"x": x, "y": y, "floor": floor, "accuracy": ACCURACY, "zones": zones} | degrees


def _on_earth(x, y):
    longitude, latitude = _TO_EARTH(x, y, inverse=True)
    return {"longitude": longitude, "latitude": latitude}


def _collection(zones):
    features = [
        {"type": "Feature", "properties": {"name": name, **PROPERTIES}, "geometry": mapping(shape)}
        for name, shape in zones.items()
    ]
    return {"type": "FeatureCollection", "features": features}
