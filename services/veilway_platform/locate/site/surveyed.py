"""Where a map has reference points, which a floor's other files are held against."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from veilway_platform.locate.documents import Bounds, Floor, RadioMap, Units
from veilway_platform.locate.site.frames import Array, fit_frame, to_tangent_plane
from veilway_platform.locate.site.labels import FloorId, natural_order


@dataclass(frozen=True)
class SurveyedFloor:
    places: Array
    """Rows of x and y."""
    units: Units

    def metres_to(self, points: Array, floor: Floor, *, on_earth: bool) -> float:
        """The gap between the boxes around the places and `points`, which is 0 if they meet.

        Points on Earth take a survey in degrees, or a floor with control points.
        """
        places = self.places
        if self.units == "degrees":
            origin = places[0]
            places, points = to_tangent_plane(places, *origin), _from_origin(points, *origin)
        elif on_earth:
            frame = fit_frame(floor.control_points).frame
            places = frame.to_plane(places)
            points = _from_origin(points, frame.longitude, frame.latitude)
        gaps = np.maximum(points.min(0) - places.max(0), places.min(0) - points.max(0))
        return float(np.linalg.norm(gaps.clip(min=0)))

    def count_outside(self, bounds: Bounds) -> int:
        corners = np.array([[bounds.left, bounds.bottom], [bounds.right, bounds.top]])
        is_outside = (self.places < corners.min(0)) | (self.places > corners.max(0))
        return int(is_outside.any(axis=1).sum())

    def aspect(self, bounds: Bounds) -> float:
        """The width over the height, on the ground."""
        ratio = abs((bounds.right - bounds.left) / (bounds.top - bounds.bottom))
        return ratio * (math.cos(math.radians(self.places[0, 1])) if self.units == "degrees" else 1)


def surveyed_floors(radio_map: RadioMap) -> dict[FloorId, SurveyedFloor]:
    places = defaultdict(list)
    for point in radio_map.reference_points:
        places[FloorId(point.floor, point.building)].append((point.x, point.y))
    return {
        floor_id: SurveyedFloor(np.array(places[floor_id]), radio_map.units)
        for floor_id in sorted(places, key=natural_order)
    }


def _from_origin(degrees: Array, longitude: float, latitude: float) -> Array:
    """Metres east and north. In the tangent plane alone, the antipodes would lie near by."""
    turn = (degrees[:, 0] - longitude + 180) % 360 - 180
    near = np.column_stack([longitude + turn.clip(-60, 60), degrees[:, 1]])
    return to_tangent_plane(near, longitude, latitude)
