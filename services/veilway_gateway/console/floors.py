"""A venue's floors, with their plans, zones and control points."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel
from starlette.datastructures import FormData
from veilway_files import InputError
from veilway_platform.documents import Input
from veilway_platform.locate.documents import MAX_CONTROL_POINTS, Bounds, Floor, Site
from veilway_platform.locate.site import pictures
from veilway_platform.locate.site.control_points import ROLES, TableFormat
from veilway_platform.locate.site.geojson import MAX_FILE_BYTES
from veilway_platform.locate.site.labels import FloorId, find_floor
from veilway_platform.locate.site.revising import Part, SiteOptions, ZoneCoordinates, revise
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import PathName
from veilway_gateway.console.drawing import ERROR_BANDS_M, draw_floor
from veilway_gateway.console.forms import parse, save_files, typed
from veilway_gateway.console.rendering import query
from veilway_gateway.console.venues import UploadVisit, VenueVisit, change_venue
from veilway_gateway.console.visits import Visit
from veilway_gateway.guard import in_turn

router = APIRouter(prefix="/venues/{venue}")

# Above each file's own limit, so that one which is a little over gets the command's message.
_UPLOAD_BYTES = 2 * MAX_FILE_BYTES

_Tool = Literal["survey", "plan", "zones", "control-points"]
_Label = Annotated[str, Query(alias="floor", max_length=200)]


class _ZonesForm(Input):
    coordinates: ZoneCoordinates | None = None
    for_all_floors: bool = False


class _TableForm(BaseModel):
    decimal_mark: Literal[".", ","] | None = None
    encoding: str | None = None
    separator: str | None = None


class _PointsForm(Input):
    """A row has one of each."""

    x: list[float] = []
    y: list[float] = []
    longitude: list[float] = []
    latitude: list[float] = []


class _RemovalForm(Input):
    part: Part
    for_all_floors: bool = False


@router.get("")
async def floor_page(
    visit: VenueVisit,
    venue: PathName,
    label: Annotated[str | None, Query(alias="floor", max_length=200)] = None,
    tool: _Tool = "survey",
) -> Response:
    def show() -> Response:
        stored = visit.store.venues.stored_map(visit.tenant, venue)
        outline, site = stored.document(with_signals=False), _site(visit, venue)
        kept = visit.store.sites.survey(visit.tenant, venue, with_scans=False)
        revision = revise(site, SiteOptions(), outline)
        floors = {FloorId(one["floor"], one["building"]): one for one in revision.figures["floors"]}
        chosen = next(iter(floors)) if label is None else find_floor(floors, label)
        floor = _floor_of(site, chosen)
        errors = kept.point_errors_m if kept and kept.version == stored.version.hex() else []
        return visit.page(
            "floor.html",
            venue=visit.store.venues.get(visit.tenant, venue),
            kept=kept,
            floors=floors,
            chosen=chosen,
            floor=floor,
            warnings=revision.warnings,
            tool=tool,
            drawing=draw_floor(outline, errors, floor),
            bands=ERROR_BANDS_M,
            roles=ROLES,
            max_points=MAX_CONTROL_POINTS,
        )

    return await in_turn(visit.request, show)


@router.get("/plan")
async def plan_picture(visit: VenueVisit, venue: PathName, label: _Label = "") -> Response:
    """Only a PNG or a JPEG is ever stored."""

    def show() -> Response:
        for floor in _site(visit, venue).floors:
            if floor.plan and FloorId(floor.floor, floor.building).label == label:
                picture = floor.plan.picture
                return Response(picture, media_type=pictures.describe(picture).media_type)
        raise ProblemError(Code.NOT_FOUND, "this floor has no plan")

    return await in_turn(visit.request, show)


@router.post("/plan")
async def submit_plan(visit: UploadVisit, venue: PathName, label: _Label = "") -> Response:
    def options(form: FormData, path: Path) -> SiteOptions:
        bounds = ((label, parse(Bounds, form)),) if typed(form) else ()
        return SiteOptions(plans=((label, path),), plan_bounds=bounds)

    return await _upload(visit, venue, label, "plan", options)


@router.post("/plan/bounds")
async def submit_bounds(visit: VenueVisit, venue: PathName, label: _Label = "") -> Response:
    options = SiteOptions(plan_bounds=((label, parse(Bounds, visit.form)),))
    return await change_venue(visit, venue, lambda: _revise(visit, venue, label, "plan", options))


@router.post("/zones")
async def submit_zones(visit: UploadVisit, venue: PathName, label: _Label = "") -> Response:
    def options(form: FormData, path: Path) -> SiteOptions:
        wanted = parse(_ZonesForm, form)
        return SiteOptions(
            zones=((None if wanted.for_all_floors else label, path),),
            zone_coordinates=((None, wanted.coordinates),) if wanted.coordinates else (),
        )

    return await _upload(visit, venue, label, "zones", options)


@router.post("/control-points/table")
async def submit_point_table(visit: UploadVisit, venue: PathName, label: _Label = "") -> Response:
    def options(form: FormData, path: Path) -> SiteOptions:
        return SiteOptions(
            control_points=path,
            control_point_columns=tuple(pair for pair in typed(form).items() if pair[0] in ROLES),
            table_format=TableFormat(**parse(_TableForm, form).model_dump()),
        )

    return await _upload(visit, venue, label, "control-points", options)


@router.post("/control-points")
async def submit_points(visit: VenueVisit, venue: PathName, label: _Label = "") -> Response:
    columns = parse(_PointsForm, visit.form).model_dump()
    if len({*map(len, columns.values())}) > 1:
        raise InputError("each control point takes an x, a y, a longitude and a latitude")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if not rows:
        raise InputError("there is no point to save. Remove drops all of a floor's points")
    points = tuple(parse(Floor, FormData(), control_points=rows).control_points)
    options = SiteOptions(placed_points=((label, points),))
    return await change_venue(
        visit, venue, lambda: _revise(visit, venue, label, "control-points", options)
    )


@router.post("/remove")
async def submit_removal(visit: VenueVisit, venue: PathName, label: _Label = "") -> Response:
    wanted = parse(_RemovalForm, visit.form)
    part = wanted.part
    options = SiteOptions(removals=((None if wanted.for_all_floors else label, part),))
    # The floor itself may go with all of its parts.
    following, tool = (None, "survey") if part == "all" else (label, part)
    return await change_venue(visit, venue, lambda: _revise(visit, venue, following, tool, options))


async def _upload(
    visit: Visit,
    venue: str,
    label: str,
    tool: _Tool,
    options_for: Callable[[FormData, Path], SiteOptions],
) -> Response:
    async with visit.reading_form(_UPLOAD_BYTES, max_files=1) as form:

        def change() -> Response:
            with tempfile.TemporaryDirectory() as folder:
                names = save_files(form, "file", Path(folder))
                if len(names) != 1:
                    raise InputError("choose one file")
                options = options_for(form, folder / names[0])
                return _revise(visit, venue, label, tool, options, folder)

        return await change_venue(visit, venue, change)


def _revise(
    visit: Visit, venue: str, label: str | None, tool: str, options: SiteOptions, folder: str = ""
) -> Response:
    """Messages name files as the operator does, without the `folder` that they were put in."""

    def plain(message: str) -> str:
        return message.replace(f"{folder}/", "") if folder else message

    outline = visit.store.venues.stored_map(visit.tenant, venue).document(with_signals=False)
    version = visit.store.sites.version(visit.tenant, venue)
    site = _site(visit, venue)
    try:
        revision = revise(site, options, outline)
    except InputError as error:
        raise InputError(plain(str(error))) from None
    headline = "Nothing changed."
    if revision.site != site:
        visit.store.sites.put(visit.tenant, venue, revision.site, over=version)
        headline = f"Stored the floors of {venue}. Devices keep their stock."
    path = f"venues/{venue}{query(floor=label, tool=tool)}"
    return visit.done(
        path, headline, [*map(plain, revision.lines)], [*map(plain, revision.warnings)]
    )


def _site(visit: Visit, venue: str) -> Site:
    return Site.model_validate_json(visit.store.sites.document(visit.tenant, venue))


def _floor_of(site: Site, floor_id: FloorId) -> Floor:
    found = (one for one in site.floors if (one.floor, one.building) == floor_id)
    return next(found, Floor(floor=floor_id.floor, building=floor_id.building))
