"""Venues for operators, and their layouts and the steps of a fix for devices."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from veilway_platform.documents import Scope
from veilway_platform.locate.documents import MAX_MAP_BYTES, Quotas, RadioMap, Venue
from veilway_platform.locate.steps import STEPS

from veilway_gateway import jobs
from veilway_gateway.access import CallingDevice, PathName, platform_of, tenant_with
from veilway_gateway.guard import with_document

router = APIRouter(prefix="/venues", tags=["locate"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.VENUES))]
_MAP_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/RadioMap"}}},
}


for _step in STEPS:
    jobs.add_step(router, _step, "venue")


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
) -> Response:
    """The access points' identifiers and the reference points' places, without any signal."""
    store = platform_of(request).store
    store.devices.require(device)
    known = store.venues.state(device.tenant, venue).map_version.hex()
    if f'"{known}"' in if_none_match:
        return Response(status_code=304, headers={"ETag": f'"{known}"'})
    version, layout = store.venues.layout(device.tenant, venue, with_directory=directory)
    headers = {"ETag": f'"{version.hex()}"', "Cache-Control": "private, no-cache"}
    return Response(layout, media_type=jobs.BINARY, headers=headers)


@router.get("")
def list_venues(request: Request, tenant: _Tenant) -> list[Venue]:
    return platform_of(request).store.venues.all(tenant)


@router.get("/{venue}")
def get_venue(request: Request, tenant: _Tenant, venue: PathName) -> Venue:
    return platform_of(request).store.venues.get(tenant, venue)


@router.put("/{venue}", openapi_extra={"requestBody": _MAP_BODY})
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
    return platform_of(request).store.venues.set_quotas(tenant, venue, quotas)


@router.delete("/{venue}", status_code=204)
def delete_venue(request: Request, tenant: _Tenant, venue: PathName) -> None:
    platform_of(request).store.venues.delete(tenant, venue)
