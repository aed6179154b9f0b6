"""Probes. They need no key, and tell nothing of any tenant."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from veilway_gateway.access import platform_of

router = APIRouter(tags=["health"])


@router.get("/livez")
async def live() -> dict[str, str]:
    """The process answers. An outage elsewhere is no reason to restart it."""
    return {"status": "live"}


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """The database, Redis and Kafka all answer. If not, the problem names the one that does not."""
    platform = platform_of(request)
    await run_in_threadpool(platform.store.database.check)
    await platform.queue.check()
    return {"status": "ready"}
