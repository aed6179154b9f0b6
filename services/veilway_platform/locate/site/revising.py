"""Changes a site by an operator's files. What they leave out stays as it is."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from veilway_files import InputError

from veilway_platform.locate.documents import (
    MAX_FLOORS,
    Bounds,
    ControlPoint,
    Floor,
    Plan,
    RadioMap,
    Site,
)
from veilway_platform.locate.site.compiling import compile_site
from veilway_platform.locate.site.control_points import TableFormat, read_control_points
from veilway_platform.locate.site.geojson import FloorZones, floor_of_file, read_zones
from veilway_platform.locate.site.labels import FloorId, about, find_floor, natural_order
from veilway_platform.locate.site.pictures import read_picture
from veilway_platform.locate.site.placing import box_of, check_place, seem_on_earth
from veilway_platform.locate.site.summary import bounds_in_words, summarise
from veilway_platform.locate.site.surveyed import surveyed_floors

Part = Literal["control-points", "zones", "plan", "all"]
ZoneCoordinates = Literal["degrees", "survey"]
_Value = TypeVar("_Value")

_FIELDS: dict[Part, tuple[str, ...]] = {
    "control-points": ("control_points",),
    "zones": ("zones", "zones_on_earth"),
    "plan": ("plan",),
    "all": ("control_points", "zones", "zones_on_earth", "plan"),
}


@dataclass(frozen=True)
class SiteOptions:
    """A pair usually starts with a floor's label, or with None if none was given."""

    control_points: Path | None = None
    control_point_columns: tuple[tuple[str, str], ...] = ()
    """Each pair is a role and its column's name."""
    placed_points: tuple[tuple[str, tuple[ControlPoint, ...]], ...] = ()
    """Control points that come from no file."""
    table_format: TableFormat = field(default=TableFormat(), compare=False)
    zones: tuple[tuple[str | None, Path], ...] = ()
    zone_coordinates: tuple[tuple[str | None, ZoneCoordinates], ...] = ()
    plans: tuple[tuple[str | None, Path], ...] = ()
    plan_bounds: tuple[tuple[str | None, Bounds], ...] = ()
    removals: tuple[tuple[str | None, Part], ...] = ()

    def __bool__(self) -> bool:
        return self != SiteOptions()


class Revision(NamedTuple):
    site: Site
    lines: list[str]
    warnings: list[str]
    figures: dict[str, Any]
    """`floors` has an entry for each floor of the map or the site."""


def revise(site: Site, options: SiteOptions, radio_map: RadioMap) -> Revision:
    """Raises `InputError` for what the platform would refuse. With no options, it only reports."""
    draft = _Draft(site, radio_map)
    if options:
        draft.remove(options)
        draft.set_control_points(options)
        draft.set_zones(options)
        draft.set_plans(options)
        site = draft.site()
        compile_site(site, radio_map.units)
    summaries = [summarise(floor, draft.surveyed.get(one)) for one, floor in draft.floors.items()]
    return Revision(
        site,
        draft.guesses + [summary.line for summary in summaries if site.floors or options],
        draft.warnings + [warning for summary in summaries for warning in summary.warnings],
        {"floors": [summary.figures for summary in summaries]},
    )


class _Draft:
    def __init__(self, site: Site, radio_map: RadioMap) -> None:
        self.surveyed = surveyed_floors(radio_map)
        self._before = {FloorId(floor.floor, floor.building): floor for floor in site.floors}
        self.floors = {
            one: self._before.get(one, _bare(one)).model_copy()
            for one in sorted(self.surveyed | self._before, key=natural_order)
        }
        self.guesses: list[str] = []
        self.warnings: list[str] = []

    def site(self) -> Site:
        floors = [floor for one, floor in self.floors.items() if floor != _bare(one)]
        if len(floors) > MAX_FLOORS:
            raise InputError(f"at most {MAX_FLOORS} floors may have control points, zones or plans")
        return Site(floors=floors)

    def remove(self, options: SiteOptions) -> None:
        for label, part in options.removals:
            with about("--remove"):
                chosen = list(self.floors) if label is None else [find_floor(self.floors, label)]
            for floor_id in chosen:
                bare = _bare(floor_id)
                for name in _FIELDS[part]:
                    setattr(self.floors[floor_id], name, getattr(bare, name))
                if floor_id not in self.surveyed and self.floors[floor_id] == bare:
                    del self.floors[floor_id]

    def set_control_points(self, options: SiteOptions) -> None:
        for label, placed in options.placed_points:
            self.floors[find_floor(self.surveyed, label)].control_points = list(placed)
        if options.control_points is None:
            if options.control_point_columns:
                raise InputError("--control-point-column takes --control-points")
            return
        named = dict(options.control_point_columns)
        read = read_control_points(
            options.control_points, self.surveyed, named, options.table_format
        )
        self.guesses += read.guesses
        for floor_id, points in read.by_floor.items():
            self.floors[floor_id].control_points = points

    def set_zones(self, options: SiteOptions) -> None:
        shares: list[tuple[FloorId, Path, FloorZones]] = []
        for label, path in options.zones:
            with about("--zones"):
                named = None if label is None else find_floor(self.surveyed, label)
            read = read_zones(path, named, self.surveyed)
            self.guesses += read.guesses
            self.warnings += read.warnings
            shares += [(floor_id, path, share) for floor_id, share in read.by_floor.items()]
        with about("--zone-coordinates"):
            zoned = {floor_id for floor_id, _, _ in shares}
            stated = self._by_floor(options.zone_coordinates, zoned, "--zones")
        for floor_id in zoned:
            self.floors[floor_id].zones = None
        for floor_id, path, share in shares:
            with about(f"{path}, {floor_id}"):
                self._add_zones(floor_id, path, share, stated.get(floor_id))

    def _add_zones(
        self, floor_id: FloorId, path: Path, share: FloorZones, stated: ZoneCoordinates | None
    ) -> None:
        floor, surveyed = self.floors[floor_id], self.surveyed[floor_id]
        on_earth = stated == "degrees" if stated else seem_on_earth(share.zones, surveyed)
        if not stated and share.zones and surveyed.units == "metres":
            frame = "longitude and latitude" if on_earth else "the survey's x and y"
            self.guesses.append(f"{path}: by their size, the zones of {floor_id} are in {frame}.")
        doubts = check_place(share.zones, floor, surveyed, on_earth=on_earth)
        self.warnings += [f"{path}: {doubt}" for doubt in doubts]
        if floor.zones is None or not floor.zones["features"]:
            floor.zones, floor.zones_on_earth = share.collection, on_earth
        elif share.zones and floor.zones_on_earth != on_earth:
            raise InputError("a floor's files must be all in degrees, or all in the survey's frame")
        else:
            features = floor.zones["features"] + share.collection["features"]
            floor.zones = floor.zones | {"features": features}

    def set_plans(self, options: SiteOptions) -> None:
        paths: dict[FloorId, Path] = {}
        for label, path in options.plans:
            with about(path):
                if label is None:
                    floor_id = floor_of_file(path, self.surveyed, "--plan", self.guesses)
                else:
                    floor_id = find_floor(self.surveyed, label)
                if floor_id in paths:
                    raise InputError(f"{floor_id} is given {paths[floor_id]} too, and has one plan")
            paths[floor_id] = path
        planned = {one for one, floor in self.floors.items() if floor.plan} | set(paths)
        with about("--plan-bounds"):
            stated = self._by_floor(options.plan_bounds, planned, "--plan", paths)
        for floor_id, floor in self.floors.items():
            if floor_id in paths:
                picture = read_picture(paths[floor_id])
                bounds = stated.get(floor_id) or self._guess_bounds(floor_id, paths[floor_id])
                floor.plan = Plan(bounds=bounds, picture=picture)
            elif floor.plan and floor_id in stated:
                floor.plan = Plan(bounds=stated[floor_id], picture=floor.plan.picture)

    def _guess_bounds(self, floor_id: FloorId, path: Path) -> Bounds:
        floor = self.floors[floor_id]
        # Bounds that were not themselves a guess outlast the picture.
        if floor.plan and floor.plan.bounds != box_of(self._before[floor_id].control_points):
            bounds, source = floor.plan.bounds, "the same ground as the plan before it"
        elif box := box_of(floor.control_points):
            bounds, source = box, "the box of the control points"
        else:
            prefix = f"{floor_id.label}=" if floor_id.label else ""
            raise InputError(
                f"{path}: say where the picture's edges lie in the survey's frame, "
                f"with --plan-bounds {prefix}LEFT,BOTTOM,RIGHT,TOP"
            )
        self.guesses.append(
            f"{path} is taken to span {source}, {bounds_in_words(bounds)}: "
            "--plan-bounds changes that."
        )
        return bounds

    def _by_floor(
        self,
        given: tuple[tuple[str | None, _Value], ...],
        possible: Collection[FloorId],
        needed: str,
        usual: Collection[FloorId] = (),
    ) -> dict[FloorId, _Value]:
        """A value with no label is for the `usual` floors, or else for all that are `possible`."""
        values: dict[FloorId, _Value] = {}
        labelled = [(label, value) for label, value in given if label is not None]
        unlabelled = [value for label, value in given if label is None]
        if len(unlabelled) > 1:
            raise InputError("it is given twice with no floor: put FLOOR= in front of each")
        for label, value in labelled:
            floor_id = find_floor(self.surveyed, label)
            if floor_id not in possible:
                raise InputError(f"it takes {needed} for {floor_id}")
            if floor_id in values:
                raise InputError(f"it is given twice for {floor_id}")
            values[floor_id] = value
        if unlabelled and not possible:
            raise InputError(f"it takes {needed}")
        return dict.fromkeys(usual or possible, unlabelled[0]) | values if unlabelled else values


def _bare(floor_id: FloorId) -> Floor:
    return Floor(floor=floor_id.floor, building=floor_id.building)
