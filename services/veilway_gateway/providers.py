"""Catalogues for devices, and the directory of providers for operators."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from veilway_platform.documents import Scope
from veilway_platform.providers.documents import Catalogue, Listing, Provider

from veilway_gateway.access import CallingDevice, PathName, platform_of, tenant_with

# Generated clients are named after the tag, so it keeps its released name.
router = APIRouter(tags=["quote"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.PROVIDERS))]


@router.get("/catalogue")
def get_listing(request: Request, device: CallingDevice) -> Listing:
    """The venues, and the providers with their keys."""
    store = platform_of(request).store
    store.devices.require(device)
    venues = [venue.name for venue in store.venues.all(device.tenant)]
    return Listing(venues=venues, providers=store.providers.all(device.tenant))


@router.get("/catalogue/{provider}", response_model=Catalogue)
def get_catalogue(request: Request, device: CallingDevice, provider: PathName) -> Response:
    store = platform_of(request).store
    store.devices.require(device)
    return Response(
        store.providers.catalogue(device.tenant, provider), media_type="application/json"
    )


@router.get("/providers")
def list_providers(request: Request, tenant: _Tenant) -> list[Provider]:
    """Those whose nodes have connected."""
    return platform_of(request).store.providers.all(tenant)


@router.delete("/providers/{provider}", status_code=204)
def delete_provider(request: Request, tenant: _Tenant, provider: PathName) -> None:
    """Erases its catalogue, and revokes its tokens."""
    platform_of(request).store.providers.delete(tenant, provider)


@router.delete("/providers/{provider}/keys", status_code=204)
def reset_provider(request: Request, tenant: _Tenant, provider: PathName) -> None:
    """Lets it start again with any keys. A device that knows it refuses those until its app pins
    them."""
    platform_of(request).store.providers.reset(tenant, provider)
