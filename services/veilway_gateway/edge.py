"""The routes of providers' edge nodes, which only connect outwards."""

import time
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from veilway_platform.assembly import Platform
from veilway_platform.providers.documents import (
    MAX_KEYS_BYTES,
    MAX_PROFILE_BYTES,
    CertifiedKeys,
    Profile,
)
from veilway_platform.providers.mailboxes import Mailbox, Mailboxes
from veilway_platform.providers.presence import NOTE_SECONDS

from veilway_gateway import jobs
from veilway_gateway.access import CallingProvider, platform_of
from veilway_gateway.guard import read_body, while_connected, with_document

router = APIRouter(prefix="/edge", tags=["edge"])

_MAX_ANSWER_BYTES = 1_100_000
_JSON_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": {"type": "object"}}},
    }
}


@router.put("/keys", status_code=204, openapi_extra=_JSON_BODY)
async def put_keys(request: Request, caller: CallingProvider) -> None:
    """Publishes the node's `encryption_key` and `signing_key`, with their `certificate`."""
    providers = platform_of(request).store.providers
    await with_document(
        request, CertifiedKeys, MAX_KEYS_BYTES, lambda keys: providers.certify(*caller, keys)
    )


@router.put("/profile", status_code=204, openapi_extra=_JSON_BODY)
async def put_profile(request: Request, caller: CallingProvider) -> None:
    """Publishes the node's `currency`, `digits`, `encryption_key`, `signing_key` and
    `catalogue`."""
    providers = platform_of(request).store.providers
    await with_document(
        request, Profile, MAX_PROFILE_BYTES, lambda profile: providers.put(*caller, profile)
    )


@router.get(
    "/tasks",
    response_class=Response,
    responses={200: jobs.BINARY_CONTENT, 204: {"description": "None came: ask again"}},
)
async def take_task(
    request: Request,
    caller: CallingProvider,
    mailbox: Annotated[Mailbox, Query(alias="tray")] = "quote",
) -> Response:
    """Waits a while for a task, which only this caller gets."""
    task = await while_connected(request, _next_task(platform_of(request), *caller, mailbox))
    return Response(task, 200 if task else 204, {"Cache-Control": "no-store"}, jobs.BINARY)


async def _next_task(
    platform: Platform, tenant: str, provider: str, mailbox: Mailbox
) -> bytes | None:
    """The node counts as heard for as long as it waits."""
    mailboxes = Mailboxes(platform.relay, tenant)
    end = time.monotonic() + platform.settings.reply_wait_seconds
    while (left := end - time.monotonic()) > 0:
        await platform.presence.note(platform.store.providers, tenant, provider)
        if task := await mailboxes.next_task(provider, mailbox, min(left, NOTE_SECONDS)):
            return task
    return None


@router.put(
    "/tasks/{task}",
    status_code=204,
    openapi_extra={"requestBody": {"required": True, **jobs.BINARY_CONTENT}},
)
async def answer_task(
    request: Request, caller: CallingProvider, task: Annotated[str, Path(pattern=r"^[0-9a-f]{32}$")]
) -> None:
    tenant, provider = caller
    answer = await read_body(request, _MAX_ANSWER_BYTES)
    await Mailboxes(platform_of(request).relay, tenant).answer(provider, task, answer)
