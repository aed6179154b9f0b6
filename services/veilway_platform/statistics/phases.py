"""Takes a round through its phases, each of which gets every answer to the last."""

from typing import get_args

import msgspec
from veilway_core.tasks import Failure, Phase, RoundTerms, Statistics

from veilway_platform.assembly import Platform
from veilway_platform.jobs import Device, Job
from veilway_platform.problems import ProblemError
from veilway_platform.providers.documents import Provider
from veilway_platform.providers.mailboxes import Mailboxes
from veilway_platform.statistics.documents import Result, Round
from veilway_platform.statistics.steps import FUSE, Fusion, worker_key

_CAUSES: dict[str, str] = {
    Failure.SILENT: "did not answer in time: is its node up, with [statistics] set?",
    Failure.WRONG_KEY: "does not have the key that it published",
    Failure.BAD_TERMS: "does not accept this round's providers or grid",
    Failure.OTHER_ROSTER: (
        "has pooled some of this period with other providers, and refuses to again"
    ),
    Failure.BAD_LOG: "cannot read its trip logs",
    Failure.BAD_PEER: "refused another's key share or ciphertext",
}


async def run_round(
    platform: Platform, tenant: str, round_: Round, providers: list[Provider]
) -> Result | str:
    """The result, or why there is none."""
    request = round_.terms
    roster = [(one.name, bytes.fromhex(one.signing_key)) for one in providers]
    grid = request.grid.compile() if request.grid else None
    terms = RoundTerms(round_.id, roster, request.first_day, request.last_day, request.zone, grid)
    key = worker_key(platform.master, terms).x_wing_key
    mailboxes = Mailboxes(platform.relay, tenant)
    last_answers: list[bytes] = []
    relayed_bytes = 0
    try:
        for phase in get_args(Phase):
            relayed_bytes += sum(map(len, last_answers))
            tasks = dict.fromkeys(request.providers, Statistics(terms, phase, key))
            answers = await mailboxes.ask_all(tasks, request.patience, last_answers)
            for name, answer in answers.items():
                if answer.failure:
                    return f"provider {name} {_CAUSES.get(answer.failure, 'failed')}"
            last_answers = [answers[name].parts[0] for name in request.providers]

        fusion = Fusion(
            terms,
            request.min_trips,
            partial_decryptions=last_answers,
            bytes_in=relayed_bytes,
            bytes_out=relayed_bytes * len(roster),
        )
        job = Job.create(Device(tenant, "operator"), FUSE, "", msgspec.msgpack.encode(fusion), None)
        wait = platform.settings.reply_wait_seconds
        reply = await platform.queue.submit(job, wait)
        while reply is None:
            reply = await platform.queue.poll(job.device, job.id, wait)
    except ProblemError as problem:
        return problem.detail
    return Result.model_validate_json(reply) if isinstance(reply, bytes) else reply.detail
