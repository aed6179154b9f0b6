"""The administrator's pages: the tenants, and each one's budget, suspension and issuer."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from veilway_platform.billing.documents import Budget
from veilway_platform.documents import Issuer, NewKey, NewTenant, Scope
from veilway_platform.problems import Code, ProblemError

from veilway_gateway import budgets, keys, tenants
from veilway_gateway.console.forms import parse, typed
from veilway_gateway.console.visits import Visit, visiting

router = APIRouter(prefix="/tenants")
settings_router = APIRouter(prefix="/settings")

_Visit = Annotated[Visit, visiting(as_admin=True)]


@router.get("")
def tenants_page(visit: _Visit) -> Response:
    return visit.page("tenants.html", spendings=budgets.get_spending(visit.request, visit.caller))


@router.post("")
def submit_tenant(visit: _Visit) -> Response:
    """With a first key, as `veilway tenant create` makes it."""
    tenant = tenants.create_tenant(visit.request, parse(NewTenant, visit.form)).name
    first = NewKey(name="first", scopes=list(Scope))
    issued = keys.create_key(visit.request, visit.caller, tenant, first)
    return _for(visit, tenant).page("issued_key.html", key=issued)


@settings_router.get("")
def tenant_page(visit: _Visit) -> Response:
    return visit.page(
        "tenant.html",
        tenant=visit.store.tenants.get(visit.tenant),
        spending=budgets.get_spending(visit.request, visit.caller)[0],
    )


@settings_router.post("/budget")
def submit_budget(visit: _Visit) -> Response:
    budgets.put_budget(visit.request, visit.tenant, parse(Budget, visit.form))
    return visit.done("settings", "Saved the budget.")


@settings_router.post("/budget/remove")
def submit_budget_removal(visit: _Visit) -> Response:
    budgets.delete_budget(visit.request, visit.tenant)
    return visit.done("settings", "Removed the budget.")


@settings_router.post("/suspend")
def submit_suspension(visit: _Visit) -> Response:
    budgets.suspend_tenant(visit.request, visit.tenant)
    return visit.done("settings", f"{visit.tenant} is suspended.")


@settings_router.post("/resume")
def submit_resumption(visit: _Visit) -> Response:
    budgets.resume_tenant(visit.request, visit.tenant)
    return visit.done("settings", f"{visit.tenant} is not suspended.")


@settings_router.post("/issuer")
async def submit_issuer(visit: _Visit) -> Response:
    # The API keeps a claim that is left out, and a blank field means none.
    issuer = parse(Issuer, visit.form, device_claim=typed(visit.form).get("device_claim"))
    await tenants.put_issuer(visit.request, visit.tenant, issuer)
    return await run_in_threadpool(visit.done, "settings", "Saved the issuer.")


@settings_router.post("/issuer/remove")
async def submit_issuer_removal(visit: _Visit) -> Response:
    await tenants.delete_issuer(visit.request, visit.tenant)
    return await run_in_threadpool(visit.done, "settings", "Removed the issuer.")


@settings_router.post("/delete")
async def submit_tenant_deletion(visit: _Visit) -> Response:
    if typed(visit.form).get("name") != visit.tenant:
        raise ProblemError(Code.INVALID, f"to erase this tenant, type its name: {visit.tenant}")
    await tenants.delete_tenant(visit.request, visit.tenant)
    return await run_in_threadpool(_for(visit, None).done, "tenants", f"Erased {visit.tenant}.")


def _for(visit: Visit, tenant: str | None) -> Visit:
    return replace(visit, caller=replace(visit.caller, tenant=tenant))
