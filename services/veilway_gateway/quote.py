"""Catalogues and the steps of a quote for devices, and providers and reports for operators."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from veilway_platform.assembly import Platform
from veilway_platform.documents import Scope
from veilway_platform.jobs import Job, Reply
from veilway_platform.problems import Code, ProblemError
from veilway_platform.quote.documents import Catalogue, Listing, Provider, ReportTotal
from veilway_platform.quote.mailboxes import Mailboxes
from veilway_platform.quote.steps import FOLLOWING, PLANNING, REPORT, Done, Gathered, Plan

from veilway_gateway import jobs
from veilway_gateway.access import CallingDevice, PathName, platform_of, tenant_with

router = APIRouter(tags=["quote"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.PROVIDERS))]
_FOLLOWING = {step.name: step for step in FOLLOWING}
_OUTCOMES = msgspec.msgpack.Decoder[Plan | Done](Plan | Done)


async def _consult(platform: Platform, job: Job) -> Reply:
    """Runs jobs and asks providers by turns, until a job is done. If this dies, the SDK retries."""
    mailboxes, settings = Mailboxes(platform.relay, job.device.tenant), platform.settings
    while isinstance(reply := await platform.queue.submit(job, settings.reply_wait_seconds), bytes):
        plan = _OUTCOMES.decode(reply)
        if isinstance(plan, Done):
            return plan.reply
        ask = mailboxes.ask_in_turn if plan.progress.chained else mailboxes.ask_all
        answers = await ask(
            dict(zip(plan.progress.providers, plan.tasks, strict=True)), settings.provider_seconds
        )
        body = msgspec.msgpack.encode(Gathered(plan.progress, answers))
        job = Job.create(job.device, _FOLLOWING[plan.step], "", body, None)
    return reply or ProblemError(Code.BUSY)


for _step in PLANNING:
    jobs.add_step(router, _step, submit=_consult)
jobs.add_step(router, REPORT)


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


@router.get("/reports")
def list_reports(request: Request, tenant: _Tenant) -> list[ReportTotal]:
    return platform_of(request).store.reports.totals(tenant)
