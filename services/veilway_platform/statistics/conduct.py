"""Takes a round through its phases, each of which gets every answer to the last."""

from typing import get_args

import msgspec
from veilway_core.tasks import Phase, Statistics, Terms

from veilway_platform.assembly import Platform
from veilway_platform.jobs import Device, Job
from veilway_platform.problems import ProblemError
from veilway_platform.quote.documents import Provider
from veilway_platform.quote.mailboxes import Mailboxes
from veilway_platform.statistics.documents import Result, Round
from veilway_platform.statistics.steps import FUSE, Fusion, worker_key

_CAUSES = {
    "silent": "did not answer in time: is its node up, with [statistics] set?",
    "wrong-key": "does not have the key that it published",
    "bad-terms": "does not accept this round's providers or grid",
    "other-roster": "has pooled some of this period with other providers, and refuses to again",
    "bad-log": "cannot read its trip logs",
    "bad-peer": "refused another's key share or ciphertext",
}


async def conduct(
    platform: Platform, tenant: str, opened: Round, providers: list[Provider]
) -> Result | str:
    """The result, or why there is none."""
    wanted, mailboxes = opened.terms, Mailboxes(platform.relay, tenant)
    roster = [(one.name, bytes.fromhex(one.signing_key)) for one in providers]
    grid = wanted.grid.compile() if wanted.grid else None
    terms = Terms(opened.id, roster, wanted.first_day, wanted.last_day, wanted.zone, grid)
    key = worker_key(platform.master, terms).encryption_key
    earlier, relayed = list[bytes](), 0
    try:
        for phase in get_args(Phase):
            relayed += sum(map(len, earlier))
            tasks = dict.fromkeys(wanted.providers, Statistics(terms, phase, key))
            answers = await mailboxes.ask_all(tasks, wanted.patience, earlier)
            for name, answer in answers.items():
                if answer.failure:
                    return f"provider {name} {_CAUSES.get(answer.failure, 'failed')}"
            earlier = [answers[name].parts[0] for name in wanted.providers]

        fusion = Fusion(terms, wanted.min_trips, earlier, relayed, relayed * len(roster))
        job = Job.create(Device(tenant, "operator"), FUSE, "", msgspec.msgpack.encode(fusion), None)
        wait = platform.settings.reply_wait_seconds
        reply = await platform.queue.submit(job, wait)
        while reply is None:
            reply = await platform.queue.poll(job.device, job.id, wait)
    except ProblemError as problem:
        return problem.detail
    return Result.model_validate_json(reply) if isinstance(reply, bytes) else reply.detail
