"""Tasks out to a tenant's edge nodes, and their answers back."""

import asyncio
import math
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
from veilway_core.tasks import Answer, Delivery, Failure, Statistics, Task

from veilway_platform import metrics
from veilway_platform.relay import Relay

Mailbox = Literal["quote", "statistics"]
"""A provider has two, as not every replica of its node has the trip logs."""

_ANSWER_SECONDS = 30
_MAX_VOUCHER_BYTES = 1_000
_NODE_FAILURES = set(Failure) - {Failure.SILENT, Failure.MALFORMED}


class _Due(msgspec.Struct):
    deadline: float


class Mailboxes:
    def __init__(self, relay: Relay, tenant: str) -> None:
        self._relay = relay
        self._tenant = tenant

    async def ask_all(
        self, tasks: Mapping[str, Task], seconds: float, earlier: Sequence[bytes] = ()
    ) -> dict[str, Answer]:
        """Asks every provider at once, and stops at the first failure."""
        asking = {
            asyncio.create_task(self._ask(provider, task, seconds, earlier)): provider
            for provider, task in tasks.items()
        }
        answers, waiting = dict[str, Answer](), set(asking)
        try:
            while waiting and not any(answer.failure for answer in answers.values()):
                done, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
                answers |= {asking[one]: one.result() for one in done}
        finally:
            for one in waiting:
                one.cancel()
        return answers

    async def ask_in_turn(self, tasks: Mapping[str, Task], seconds: float) -> dict[str, Answer]:
        """Hands each provider the answer of the one before, and stops at the first failure."""
        answers, last = {}, Answer()
        for provider, task in tasks.items():
            last = answers[provider] = await self._ask(provider, task, seconds, last.parts[:1])
            if last.failure:
                break
        return answers

    @staticmethod
    def give_up_on(providers: Sequence[str]) -> dict[str, Answer]:
        """What asking would come to, for nodes that are known to be gone."""
        metrics.PROVIDER_ANSWERS.labels(Failure.SILENT).inc(len(providers))
        return dict.fromkeys(providers, Answer(failure=Failure.SILENT))

    async def next_task(self, provider: str, mailbox: Mailbox, wait: float) -> bytes | None:
        """The next delivery that somebody still waits for."""
        end = time.monotonic() + wait
        while delivery := await self._relay.take(
            self._box(provider, mailbox), end - time.monotonic()
        ):
            if msgspec.msgpack.decode(delivery, type=_Due).deadline > time.time():
                return delivery
        return None

    async def answer(self, provider: str, task_id: str, answer: bytes) -> None:
        await self._relay.put(self._box(provider, task_id), answer, _ANSWER_SECONDS)

    async def _ask(
        self, provider: str, task: Task, seconds: float, earlier: Sequence[bytes]
    ) -> Answer:
        delivery = Delivery(secrets.token_hex(16), time.time() + seconds, task, list(earlier))
        mailbox = self._box(provider, "statistics" if isinstance(task, Statistics) else "quote")
        answer = Answer(failure=Failure.SILENT)
        # The task is offered twice, as the replica that took it may have died.
        for share in (0.4, 0.6):
            await self._relay.put(mailbox, msgspec.msgpack.encode(delivery), math.ceil(seconds))
            sent = await self._relay.take(self._box(provider, delivery.id), share * seconds)
            if sent is not None:
                answer = _read(sent)
                break
        metrics.PROVIDER_ANSWERS.labels(answer.failure or "ok").inc()
        return answer

    def _box(self, provider: str, name: str) -> str:
        return f"edge:{self._tenant}:{provider}:{name}"


def _read(sent: bytes) -> Answer:
    try:
        answer = msgspec.msgpack.decode(sent, type=Answer)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return Answer(failure=Failure.MALFORMED)
    if answer.failure:
        failure = answer.failure if answer.failure in _NODE_FAILURES else Failure.FAILED
        return Answer(failure=failure, note=answer.note)
    is_sound = 1 <= len(answer.parts) <= 2 and len(answer.voucher) <= _MAX_VOUCHER_BYTES
    return answer if is_sound else Answer(failure=Failure.MALFORMED)
