"""Protocol steps as jobs: answered in the same call if they end soon, and else at a URL."""

import time
from typing import Annotated, Any

from cachetools import TTLCache
from fastapi import APIRouter, Header, Path, Request, Response
from veilway_platform.jobs import Device, Job, Lane, Reply, Step
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import CallingDevice, platform_of
from veilway_gateway.guard import read_body
from veilway_gateway.problems import respond

BINARY = "application/octet-stream"
BINARY_CONTENT = {"content": {BINARY: {"schema": {"type": "string", "format": "binary"}}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "The step's reply", **BINARY_CONTENT},
    202: {"description": "The job is queued: get `Location` until it is not"},
}

IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="The same on each retry of one request"),
]

router = APIRouter(tags=["jobs"])


class SpentQuotas:
    """Devices that a worker has just refused, so that they start nothing they cannot finish.

    This only saves work. The ledger enforces quotas, for every gateway alike.
    """

    def __init__(self) -> None:
        self._refusals: TTLCache[tuple[Device, str, str, Lane], tuple[str, float]] = TTLCache(
            10_000, 10
        )

    def note(self, job: Job, reply: Reply | None) -> None:
        if isinstance(reply, ProblemError) and reply.code is Code.QUOTA_EXCEEDED:
            renewal = time.time() + (reply.retry_after or 0)
            self._refusals[job.device, job.kind, job.subject, job.lane] = (reply.detail, renewal)

    def check(self, device: Device, step: Step, subject: str) -> None:
        detail, renewal = self._refusals.get((device, step.kind, subject, step.lane), ("", 0.0))
        if step.opens and renewal > time.time():
            raise ProblemError(Code.QUOTA_EXCEEDED, detail, int(renewal - time.time()) + 1)


async def run_job(
    request: Request, device: Device, step: Step, subject: str, key: str | None
) -> Response:
    platform = platform_of(request)
    spent: SpentQuotas = request.app.state.spent_quotas
    spent.check(device, step, subject)
    job = Job.create(device, step, subject, await read_body(request, step.max_bytes), key)
    reply = await platform.queue.submit(job, platform.settings.reply_wait_seconds)
    spent.note(job, reply)
    return _respond(request, job.id, reply)


@router.get("/jobs/{job}", response_class=Response, responses=RESPONSES)
async def get_job(
    request: Request, device: CallingDevice, job: Annotated[str, Path(pattern=r"^[0-9a-f]{48}$")]
) -> Response:
    """Waits a while for a queued job. After `unknown-job`, send the job's request again."""
    platform = platform_of(request)
    reply = await platform.queue.poll(device, job, platform.settings.reply_wait_seconds)
    return _respond(request, job, reply)


def _respond(request: Request, job_id: str, reply: Reply | None) -> Response:
    if reply is None:
        location = f"{request.scope.get('root_path', '')}/v1/jobs/{job_id}"
        response = Response(status_code=202, headers={"Location": location})
    else:
        response = (
            Response(reply, media_type=BINARY) if isinstance(reply, bytes) else respond(reply)
        )
    response.headers["Veilway-Job"] = job_id
    response.headers["Cache-Control"] = "no-store"
    return response
