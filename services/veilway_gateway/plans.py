"""Carries out workers' plans. If the gateway dies on the way, the SDK starts again."""

from collections.abc import Iterable

import msgspec
from veilway_core.tasks import Answer
from veilway_platform.assembly import Platform
from veilway_platform.jobs import Job, Reply, Step
from veilway_platform.problems import Code, ProblemError
from veilway_platform.providers.mailboxes import Mailboxes
from veilway_platform.providers.plans import Done, Gathered, Plan

from veilway_gateway.jobs import Submit

_OUTCOMES = msgspec.msgpack.Decoder[Plan | Done](Plan | Done)


def carry_out_plans(following: Iterable[Step]) -> Submit:
    """Runs jobs and asks providers by turns, until a job is done. That cannot be deferred."""
    steps = {step.name: step for step in following}

    async def submit(platform: Platform, job: Job, _hold: float) -> Reply:
        settings = platform.settings
        while isinstance(
            reply := await platform.queue.submit(job, settings.reply_wait_seconds), bytes
        ):
            plan = _OUTCOMES.decode(reply)
            if isinstance(plan, Done):
                return plan.reply
            gathered = Gathered(plan.progress, await _ask(platform, job.device.tenant, plan))
            job = Job.create(
                job.device, steps[plan.step], "", msgspec.msgpack.encode(gathered), None
            )
        return reply or ProblemError(Code.BUSY)

    return submit


async def _ask(platform: Platform, tenant: str, plan: Plan) -> dict[str, Answer]:
    mailboxes = Mailboxes(platform.relay, tenant)
    if plan.gone and platform.presence.is_settled:
        return mailboxes.give_up_on(plan.gone)
    ask = mailboxes.ask_in_turn if plan.progress.chained else mailboxes.ask_all
    tasks = dict(zip(plan.progress.providers, plan.tasks, strict=True))
    return await ask(tasks, platform.settings.provider_seconds)
