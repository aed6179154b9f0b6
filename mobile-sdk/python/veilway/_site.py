"""A venue's floors and their plans."""

from dataclasses import dataclass, field
from typing import Literal

from veilway import _client
from veilway._readings import Label, parse_label


@dataclass(frozen=True)
class Bounds:
    """A rectangle in the survey's frame. `left` and `right` are values of x, the others of y."""

    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True)
class Floor:
    """One floor of one building, with the labels that its fixes have."""

    floor: Label
    building: Label
    bounds: Bounds


@dataclass(frozen=True)
class Site:
    """What an app needs to lay a venue out."""

    units: Literal["metres", "degrees"] | None
    """Those of x and y. A platform of release 1 does not say."""
    bounds: Bounds
    floors: tuple[Floor, ...]


@dataclass(frozen=True)
class Plan:
    """A picture of a floor, whose edges lie at `bounds`."""

    floor: Label
    building: Label
    bounds: Bounds
    media_type: str
    picture: bytes = field(repr=False)


def lift_site(site: _client.Site) -> Site:
    floors = tuple(
        Floor(parse_label(floor), parse_label(building), Bounds(*bounds))
        for floor, building, bounds in site.floors
    )
    return Site(site.units, Bounds(*site.bounds), floors)


def lift_plan(plan: _client.Plan) -> Plan:
    floor, building = parse_label(plan.floor), parse_label(plan.building)
    return Plan(floor, building, Bounds(*plan.bounds), plan.media_type, plan.picture)
