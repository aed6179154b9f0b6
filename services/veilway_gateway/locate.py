"""Venues for operators, and their layouts, plans and the steps of a fix for devices."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import structlog
from cachetools import TTLCache
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from veilway_platform.assembly import Platform
from veilway_platform.documents import Scope
from veilway_platform.jobs import Device
from veilway_platform.locate.documents import (
    MAX_JSON_VALUES,
    MAX_MAP_BYTES,
    MAX_SITE_BYTES,
    MAX_SURVEY_BYTES,
    FloorPlan,
    KeptSurvey,
    Quotas,
    RadioMap,
    Site,
    Venue,
)
from veilway_platform.locate.steps import STEPS

from veilway_gateway import jobs
from veilway_gateway.access import CallingDevice, PathName, platform_of, tenant_with
from veilway_gateway.guard import with_document

router = APIRouter(prefix="/venues", tags=["locate"])

_JSON = "application/json"
_SITE_VERSION_SECONDS = 1
_SITE_VERSION_WAIT_SECONDS = 0.5

_Tenant = Annotated[str, Depends(tenant_with(Scope.VENUES))]
_Document = TypeVar("_Document", bound=BaseModel)

_log = structlog.get_logger()


class SiteVersions:
    """Each venue's site version, at most a second old. Only the event loop may use it."""

    def __init__(self, platform: Platform) -> None:
        self._sites = platform.store.sites
        # Holding the lookup, not its result, lets fixes share one, and `forget` drop one under way.
        self._lookups: TTLCache[tuple[str, str], asyncio.Task[str | None]] = TTLCache(
            10_000, _SITE_VERSION_SECONDS
        )

    async def get(self, tenant: str, venue: str) -> str | None:
        """None if the database fails or is slow: a fix matters more than this hint."""
        lookup = self._lookups.get((tenant, venue))
        if lookup is None:
            lookup = asyncio.create_task(self._look_up(tenant, venue))
            self._lookups[tenant, venue] = lookup
        if not lookup.done():
            await asyncio.wait([lookup], timeout=_SITE_VERSION_WAIT_SECONDS)
        return lookup.result() if lookup.done() else None

    def forget(self, tenant: str, venue: str) -> None:
        self._lookups.pop((tenant, venue), None)

    async def _look_up(self, tenant: str, venue: str) -> str | None:
        try:
            return await run_in_threadpool(self._sites.version, tenant, venue)
        except Exception as error:
            _log.warning("site version unavailable", cause=type(error).__name__)
            return None


def site_versions_of(request: Request) -> SiteVersions:
    versions: SiteVersions = request.app.state.site_versions
    return versions


async def _site_header(request: Request, device: Device, venue: str) -> dict[str, str]:
    version = await site_versions_of(request).get(device.tenant, venue)
    return {} if version is None else {"Veilway-Site": version}


def _body(kind: type[BaseModel]) -> dict[str, Any]:
    """Describes a body that its route reads for itself."""
    schema = {"$ref": f"#/components/schemas/{kind.__name__}"}
    return {"requestBody": {"required": True, "content": {_JSON: {"schema": schema}}}}


for _step in STEPS:
    jobs.add_step(router, _step, "venue", reply_headers=_site_header if _step.completes else None)


@router.get(
    "/{venue}/layout",
    response_class=Response,
    responses={200: jobs.BINARY_CONTENT, 304: {"description": "The layout is unchanged"}},
)
def get_layout(
    request: Request,
    device: CallingDevice,
    venue: PathName,
    if_none_match: Annotated[str, Header()] = "",
    directory: Annotated[bool, Query(description="Whether to add any tiles' directory")] = False,
    site: Annotated[bool, Query(description="Whether to add the floors and zones")] = False,
) -> Response:
    """The access points' identifiers and the reference points' places, without any signal."""
    store, tenant = platform_of(request).store, device.tenant
    store.devices.require(device)
    if site:
        known = store.sites.tag(tenant, venue)
    else:
        known = store.venues.state(tenant, venue).map_version.hex()
    if f'"{known}"' in if_none_match:
        return Response(status_code=304, headers={"ETag": f'"{known}"'})
    if site:
        tag, layout = store.sites.layout(tenant, venue, with_directory=directory)
    else:
        version, layout = store.venues.layout(tenant, venue, with_directory=directory)
        tag = version.hex()
    headers = {"ETag": f'"{tag}"', "Cache-Control": "private, no-cache"}
    return Response(layout, media_type=jobs.BINARY, headers=headers)


@router.get("/{venue}/plans", response_model=list[FloorPlan])
def get_plans(request: Request, device: CallingDevice, venue: PathName) -> Response:
    """Every floor's plan. A route for one would tell the platform which floor a device is on."""
    store = platform_of(request).store
    store.devices.require(device)
    plans = store.sites.plans(device.tenant, venue)
    return Response(plans, media_type=_JSON, headers={"Cache-Control": "private, no-cache"})


@router.get("")
def list_venues(request: Request, tenant: _Tenant) -> list[Venue]:
    return platform_of(request).store.venues.all(tenant)


@router.get("/{venue}")
def get_venue(request: Request, tenant: _Tenant, venue: PathName) -> Venue:
    return platform_of(request).store.venues.get(tenant, venue)


@router.put("/{venue}", openapi_extra=_body(RadioMap))
async def put_venue(request: Request, tenant: _Tenant, venue: PathName) -> Venue:
    """Creates the venue or replaces its map. A changed map voids devices' stock."""
    venues = platform_of(request).store.venues
    return await with_document(request, RadioMap, MAX_MAP_BYTES, partial(venues.put, tenant, venue))


@router.get("/{venue}/map")
def get_map(
    request: Request,
    tenant: _Tenant,
    venue: PathName,
    tiles: Annotated[bool, Query(description="Whether to add any tiles")] = False,
) -> RadioMap:
    return platform_of(request).store.venues.radio_map(tenant, venue, with_tiles=tiles)


@router.put("/{venue}/quotas")
def put_quotas(request: Request, tenant: _Tenant, venue: PathName, quotas: Quotas) -> Venue:
    """Sets both quotas. One that is left out returns to the platform's default."""
    return platform_of(request).store.venues.set_quotas(tenant, venue, quotas)


@router.patch("/{venue}/quotas")
def patch_quotas(request: Request, tenant: _Tenant, venue: PathName, quotas: Quotas) -> Venue:
    """Changes the quotas that it names. One that is left out stays."""
    return platform_of(request).store.venues.change_quotas(tenant, venue, quotas)


@router.post("/{venue}/rollback")
def roll_back(request: Request, tenant: _Tenant, venue: PathName) -> Venue:
    """Swaps the map with the one that it replaced, so a second call undoes the first."""
    return platform_of(request).store.venues.roll_back(tenant, venue)


@router.get("/{venue}/site", response_model=Site)
def get_site(request: Request, tenant: _Tenant, venue: PathName) -> Response:
    return Response(platform_of(request).store.sites.document(tenant, venue), media_type=_JSON)


@router.put("/{venue}/site", status_code=204, openapi_extra=_body(Site))
async def put_site(request: Request, tenant: _Tenant, venue: PathName) -> None:
    """Replaces every floor's control points, zones and plan. It voids no stock."""
    put = platform_of(request).store.sites.put
    await _change_site(request, tenant, venue, Site, MAX_SITE_BYTES, put)


@router.get("/{venue}/survey")
def get_survey(
    request: Request,
    tenant: _Tenant,
    venue: PathName,
    scans: Annotated[bool, Query(description="Whether to add the scans")] = False,
) -> KeptSurvey | None:
    """What the current map was made from, or null if that was not kept."""
    return platform_of(request).store.sites.survey(tenant, venue, with_scans=scans)


@router.put("/{venue}/survey", status_code=204, openapi_extra=_body(KeptSurvey))
async def put_survey(request: Request, tenant: _Tenant, venue: PathName) -> None:
    """Keeps what the current map was made from. It voids no stock."""
    put = platform_of(request).store.sites.put_survey
    await _change_site(request, tenant, venue, KeptSurvey, MAX_SURVEY_BYTES, put)


async def _change_site(
    request: Request,
    tenant: str,
    venue: str,
    kind: type[_Document],
    limit: int,
    put: Callable[[str, str, _Document], None],
) -> None:
    # An unknown venue is refused before its large body is read.
    await run_in_threadpool(platform_of(request).store.venues.state, tenant, venue)
    await with_document(request, kind, limit, partial(put, tenant, venue), MAX_JSON_VALUES)
    site_versions_of(request).forget(tenant, venue)


@router.delete("/{venue}", status_code=204)
async def delete_venue(request: Request, tenant: _Tenant, venue: PathName) -> None:
    await run_in_threadpool(platform_of(request).store.venues.delete, tenant, venue)
    site_versions_of(request).forget(tenant, venue)
