"""Providers, with their keys and their catalogues."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from veilway_platform.documents import Scope
from veilway_platform.providers.documents import Catalogue, Item

from veilway_gateway import providers
from veilway_gateway.access import PathName
from veilway_gateway.console.visits import Visit, visiting
from veilway_gateway.guard import in_turn

router = APIRouter(prefix="/providers")

ProviderVisit = Annotated[Visit, visiting(Scope.PROVIDERS)]

_ITEMS_SHOWN = 100


@router.get("")
def providers_page(visit: ProviderVisit) -> Response:
    listed = providers.list_providers(visit.request, visit.tenant)
    return visit.page("providers.html", providers=listed)


@router.get("/{provider}")
async def provider_page(
    visit: ProviderVisit, provider: PathName, search: Annotated[str, Query(max_length=255)] = ""
) -> Response:
    wanted = search.strip().casefold()

    def matching(items: list[Item]) -> list[Item]:
        return [item for item in items if wanted in f"{item.id} {item.name}".casefold()]

    def show() -> Response:
        directory = visit.store.providers
        catalogue = Catalogue.model_validate_json(directory.catalogue(visit.tenant, provider))
        return visit.page(
            "provider.html",
            provider=directory.named(visit.tenant, [provider])[0],
            lists={
                kind: matching(items) for kind, items in catalogue if items and kind != "measures"
            },
            measures=catalogue.measures,
            search=search,
            shown=_ITEMS_SHOWN,
        )

    return await in_turn(visit.request, show)


@router.post("/{provider}/reset")
def submit_provider_reset(visit: ProviderVisit, provider: PathName) -> Response:
    providers.reset_provider(visit.request, visit.tenant, provider)
    return visit.done(f"providers/{provider}", f"{provider} can publish new keys.")


@router.post("/{provider}/delete")
def submit_provider_deletion(visit: ProviderVisit, provider: PathName) -> Response:
    providers.delete_provider(visit.request, visit.tenant, provider)
    return visit.done("providers", f"Deleted {provider}.")
