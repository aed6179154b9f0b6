"""Checks a whole site, and derives what devices get. The platform and the command line share it."""

from collections import Counter
from typing import Any, NamedTuple

from pydantic_core import to_json
from veilway_files import InputError
from veilway_files.wording import size

from veilway_platform.locate.documents import (
    MAX_SITE_BYTES,
    Floor,
    FloorPlan,
    Plan,
    Site,
    Units,
    count_values,
)
from veilway_platform.locate.site import pictures, zones
from veilway_platform.locate.site.frames import Frame, fit_frame
from veilway_platform.locate.site.labels import FloorId, about

MAX_GEOJSON_BYTES = 8_000_000
MAX_GEOJSON_VALUES = 1_000_000
MAX_DEVICE_BYTES = 5_000_000
MAX_PLANS_BYTES = 12_000_000
MAX_PLANS_PIXELS = 200_000_000

_VENUE_LIMITS = {
    "bytes of GeoJSON": MAX_GEOJSON_BYTES,
    "values of GeoJSON": MAX_GEOJSON_VALUES,
    "features": zones.MAX_FEATURES,
    "points of zones": zones.MAX_POINTS,
    "bytes of plans": MAX_PLANS_BYTES,
    "pixels of plans": MAX_PLANS_PIXELS,
}


class CompiledSite(NamedTuple):
    """Each is JSON."""

    document: bytes
    floors: bytes
    plans: bytes | None


class _Totals(Counter[str]):
    def add(self, what: str, amount: int) -> None:
        self[what] += amount
        if self[what] > _VENUE_LIMITS[what]:
            raise InputError(f"this takes the venue over its {_VENUE_LIMITS[what]:,} {what}")


def compile_site(site: Site, units: Units) -> CompiledSite:
    """Raises `InputError`, which names the floor and any feature."""
    floors, plans, seen, totals = [], [], set(), _Totals()
    for floor in site.floors:
        floor_id = FloorId(floor.floor, floor.building)
        with about(floor_id):
            if floor_id in seen:
                raise InputError("it is listed twice")
            seen.add(floor_id)
            floors.append(
                {
                    **floor_id._asdict(),
                    "frame": _frame(floor, units),
                    "zones_on_earth": floor.zones_on_earth,
                    "zones": _zones(floor, units, totals),
                }
            )
            if floor.plan:
                plans.append(_plan(floor_id, floor.plan, totals))
    compiled = CompiledSite(to_json(site), to_json(floors), to_json(plans) if plans else None)
    if len(compiled.floors) > MAX_DEVICE_BYTES:
        raise InputError(
            f"each device would fetch {size(len(compiled.floors))} of zones, and the limit is "
            f"{size(MAX_DEVICE_BYTES)}: simplify their outlines, or drop some properties"
        )
    if len(compiled.document) > MAX_SITE_BYTES:
        raise InputError(f"the site is over the limit of {size(MAX_SITE_BYTES)} as JSON")
    return compiled


def _frame(floor: Floor, units: Units) -> Frame | None:
    if not floor.control_points:
        return None
    if units == "degrees":
        raise InputError("the survey is in degrees already: remove the control points")
    return fit_frame(floor.control_points).frame


def _zones(floor: Floor, units: Units, totals: _Totals) -> list[dict[str, Any]]:
    if floor.zones is None:
        return []
    found = zones.parse_zones(floor.zones).zones
    geojson = to_json(floor.zones)
    totals.add("bytes of GeoJSON", len(geojson))
    totals.add("values of GeoJSON", count_values(geojson))
    totals.add("features", len(floor.zones["features"]))
    totals.add("points of zones", sum(1 for zone in found for _ in zone.points()))
    if found and floor.zones_on_earth:
        if units == "metres" and not floor.control_points:
            raise InputError(
                "its zones are in longitude and latitude, which takes control points: give those, "
                "remove the zones, or give them in the survey's frame"
            )
        zones.require_degrees(found)
    found.sort(key=zones.Zone.area)
    return [
        {"name": zone.name, "properties": zone.properties, "polygons": zone.polygons}
        for zone in found
    ]


def _plan(floor_id: FloorId, plan: Plan, totals: _Totals) -> FloorPlan:
    if plan.bounds.left == plan.bounds.right or plan.bounds.bottom == plan.bounds.top:
        raise InputError("the plan's bounds have no area")
    picture = pictures.describe(plan.picture)
    totals.add("bytes of plans", len(plan.picture))
    totals.add("pixels of plans", picture.width * picture.height)
    pictures.check(plan.picture)
    return FloorPlan(
        floor=floor_id.floor,
        building=floor_id.building,
        bounds=plan.bounds,
        media_type=picture.media_type,
        picture=plan.picture,
    )
