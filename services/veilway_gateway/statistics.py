"""Rounds of statistics, as an operator opens and reads them."""

import asyncio
import csv
import io
from typing import Annotated, Literal

import structlog
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from veilway_platform.documents import Scope
from veilway_platform.problems import Code, ProblemError
from veilway_platform.statistics.documents import Cell, NewRound, Result, Round
from veilway_platform.statistics.phases import run_round
from veilway_platform.statistics.store import INTERRUPTED

from veilway_gateway.access import platform_of, tenant_with
from veilway_gateway.stops import stops_of

router = APIRouter(prefix="/statistics", tags=["statistics"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.PROVIDERS))]
RoundId = Annotated[str, Path(alias="round", pattern=r"^[0-9a-f]{32}$")]

# A round of ten providers holds over 100 MB for a moment.
_MAX_RUNNING = 2

_log = structlog.get_logger()


@router.post("", status_code=202)
async def open_round(request: Request, tenant: _Tenant, terms: NewRound) -> Round:
    """Starts a round. Get it until it is no longer running."""
    stops_of(request).refuse_new_work(tenant)
    platform, rounds = platform_of(request), platform_of(request).store.rounds
    running: set[asyncio.Task[None]] = request.app.state.running_rounds
    if sum(task.get_name() == tenant for task in running) >= _MAX_RUNNING:
        raise ProblemError(Code.BUSY, "other rounds are still running")
    providers = await run_in_threadpool(platform.store.providers.named, tenant, terms.providers)
    opened = await run_in_threadpool(rounds.open, tenant, terms)

    async def run() -> None:
        outcome: Result | str = INTERRUPTED
        try:
            outcome = await run_round(platform, tenant, opened, providers)
        except Exception:
            _log.exception("round failed", round=opened.id)
        finally:
            await asyncio.to_thread(rounds.end, tenant, opened.id, outcome)

    task = asyncio.create_task(run(), name=tenant)
    running.add(task)
    task.add_done_callback(running.discard)
    return opened


@router.get("")
def list_rounds(request: Request, tenant: _Tenant) -> list[Round]:
    """The latest hundred, newest first."""
    return platform_of(request).store.rounds.latest(tenant)


@router.get("/{round}", response_model=Round, responses={200: {"content": {"text/csv": {}}}})
def get_round(
    request: Request,
    tenant: _Tenant,
    round_id: RoundId,
    form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json",
) -> Round | Response:
    """As CSV, the result has a row for each hour, and then one for each cell."""
    found = platform_of(request).store.rounds.get(tenant, round_id)
    return found if form == "json" else Response(round_as_csv(found), media_type="text/csv")


def round_as_csv(found: Round) -> str:
    if (result := found.result) is None:
        raise ProblemError(Code.NOT_FOUND, "the round has no result")
    table = io.StringIO()
    writer = csv.DictWriter(table, ["hour", *Cell.model_fields])
    writer.writeheader()
    for hour, (trips, seconds) in enumerate(
        zip(result.trips_by_hour, result.seconds_by_hour, strict=True)
    ):
        writer.writerow({"hour": hour, "trips": trips, "seconds": seconds})
    writer.writerows(cell.model_dump() for cell in result.cells)
    return table.getvalue()


@router.delete("/{round}", status_code=204)
def delete_round(request: Request, tenant: _Tenant, round_id: RoundId) -> None:
    platform_of(request).store.rounds.delete(tenant, round_id)
