"""A position, and the zones around it."""

import json
from dataclasses import dataclass, field
from typing import Any

from veilway import _client
from veilway._readings import Label, parse_label


@dataclass(frozen=True)
class Zone:
    """An area that the operator has named. The device finds it, so it proves no presence."""

    name: str
    properties: dict[str, Any] = field(hash=False)
    """Those of its GeoJSON feature."""


@dataclass(frozen=True)
class Fix:
    """A position in the survey's own frame. In a survey by degrees, `x` is the longitude.

    The fields from `accuracy` on take no part in comparing or hashing.
    """

    x: float
    y: float
    floor: Label
    """The survey's own value: a number if it is written as one, and None if it has none."""
    building: Label
    neighbours: tuple[int, ...]
    """The nearest reference points, as rows of the map, nearest first."""
    stocked: bool
    """Whether the fix came from stock."""
    accuracy: float | None = field(default=None, compare=False)
    """The radius in metres that holds the truth 68% of the time, if import calibrated the venue."""
    latitude: float | None = field(default=None, compare=False)
    """None unless the survey is by degrees, or the floor has control points."""
    longitude: float | None = field(default=None, compare=False)
    zones: tuple[Zone, ...] = field(default=(), compare=False)
    """Those that hold the fix, smallest first."""
    entered: tuple[Zone, ...] = field(default=(), compare=False)
    """From a tracker, the zones entered since its last fix."""
    left: tuple[Zone, ...] = field(default=(), compare=False)
    """From a tracker, the zones left since its last fix."""


def lift_fix(fix: _client.Fix) -> Fix:
    return Fix(
        x=fix.x,
        y=fix.y,
        floor=parse_label(fix.floor),
        building=parse_label(fix.building),
        neighbours=tuple(fix.neighbours),
        stocked=fix.stocked,
        accuracy=fix.accuracy,
        latitude=fix.latitude,
        longitude=fix.longitude,
        zones=_zones(fix.zones),
        entered=_zones(fix.entered),
        left=_zones(fix.left),
    )


def _zones(pairs: list[tuple[str, str]]) -> tuple[Zone, ...]:
    return tuple(Zone(name, json.loads(properties)) for name, properties in pairs)
