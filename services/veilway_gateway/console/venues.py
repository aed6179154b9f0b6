"""Venues, with their quotas and their versions."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from veilway_platform.documents import Scope
from veilway_platform.locate.documents import Quotas
from veilway_platform.locate.surveys.changes import compare

from veilway_gateway import locate
from veilway_gateway.access import PathName, refuse_suspended
from veilway_gateway.console.forms import parse
from veilway_gateway.console.visits import Visit, visiting
from veilway_gateway.guard import in_turn

router = APIRouter(prefix="/venues")

VenueVisit = Annotated[Visit, visiting(Scope.VENUES)]
UploadVisit = Annotated[Visit, visiting(Scope.VENUES, uploads=True)]


async def change_venue(visit: Visit, venue: str, change: Callable[[], Response]) -> Response:
    """As the API's routes do it for a map or a site."""
    refuse_suspended(visit.request, visit.caller)
    response = await in_turn(visit.request, change)
    locate.site_versions_of(visit.request).forget(visit.tenant, venue)
    return response


@router.get("")
def venues_page(visit: VenueVisit) -> Response:
    store, tenant = visit.store, visit.tenant
    return visit.page(
        "venues.html", venues=store.venues.all(tenant), drafts=store.drafts.all(tenant)
    )


@router.get("/{venue}/settings")
def venue_settings_page(visit: VenueVisit, venue: PathName) -> Response:
    return visit.page("venue_settings.html", venue=visit.store.venues.get(visit.tenant, venue))


@router.post("/{venue}/quotas")
def submit_quotas(visit: VenueVisit, venue: PathName) -> Response:
    refuse_suspended(visit.request, visit.caller)
    locate.put_quotas(visit.request, visit.tenant, venue, parse(Quotas, visit.form))
    return visit.done(f"venues/{venue}/settings", "Saved the quotas.")


@router.get("/{venue}/versions")
async def versions_page(visit: VenueVisit, venue: PathName) -> Response:
    def show() -> Response:
        venues, tenant = visit.store.venues, visit.tenant
        current, previous = venues.stored_map(tenant, venue), venues.previous_map(tenant, venue)
        return visit.page(
            "versions.html",
            venue=venues.get(tenant, venue),
            current=current,
            previous=previous,
            changes=compare(previous.document(), current.document()) if previous else None,
        )

    return await in_turn(visit.request, show)


@router.post("/{venue}/rollback")
def submit_rollback(visit: VenueVisit, venue: PathName) -> Response:
    locate.roll_back(visit.request, visit.tenant, venue)
    return visit.done(f"venues/{venue}/versions", f"{venue} has its earlier map again.")


@router.post("/{venue}/delete")
async def submit_venue_deletion(visit: VenueVisit, venue: PathName) -> Response:
    await locate.delete_venue(visit.request, visit.tenant, venue)
    return await run_in_threadpool(visit.done, "venues", f"Deleted {venue}.")
