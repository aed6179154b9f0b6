"""The steps of a session: admitting its two devices, and dealing their triples."""

import hashlib
import re
import time

import msgspec
from veilway_core import ProtocolError, quote, session, tasks
from veilway_platform import stacks
from veilway_platform.documents import NAME_PATTERN
from veilway_platform.problems import Code, ProblemError
from veilway_platform.quote.steps import Done, Gathered, Plan, Progress
from veilway_platform.session.sessions import mode
from veilway_platform.session.steps import ANSWER, PROVIDER, steps_of
from veilway_platform.session.tickets import Seat, Tickets
from veilway_platform.store.demands import Demand
from veilway_platform.store.ledger import Binding, Entry
from veilway_platform.store.quotas import Ration

from veilway_workers.work import Work

_SESSION_SECONDS = 30 * 60

# Changing how triples are derived must change this, which voids older entries.
_PROTOCOL = b"session 1 "
_DEAL, _MATCH = Binding("deal", _PROTOCOL), Binding("match with a provider", _PROTOCOL)


class Session:
    def __init__(self, kind: str) -> None:
        with_providers = [PROVIDER, ANSWER] if kind == PROVIDER.kind else []
        self.steps = {step.name: step for step in steps_of(kind) + with_providers}
        self._binding = Binding(mode(kind), _PROTOCOL)

    def answer(self, work: Work) -> bytes:
        if work.job.step == ANSWER.name:
            return msgspec.msgpack.encode(Done(_forward(work)))
        request = session.Request(work.job.body)
        work.expect_step(request.step)
        steps = {
            "open": self._open,
            "join": _join,
            "deal": self._deal,
            "triples": _triples,
            "provider": _ask,
        }
        return steps[request.step](work, request)

    def reservation(self, terms: bytes) -> Binding:
        return Binding("triples", _PROTOCOL + hashlib.sha256(terms).digest())

    def precompute(self, entry: Entry, demand: Demand) -> bytes:
        return session.corrections(demand.terms, entry.secret("triples"), 0)

    def _open(self, work: Work, _request: session.Request) -> bytes:
        ledger, expires_at = work.platform.store.ledger, int(time.time()) + _SESSION_SECONDS
        entry = work.hold(
            ledger.issue(work.job, self._binding, expires_at, rations=[_own_ration(work)])
        )
        return _admit(work, entry.id, 0, entry.expires_at)

    def _deal(self, work: Work, request: session.Request) -> bytes:
        """A session gets one deal, and a deal's entry is issued to that one request."""
        job, store = work.job, work.platform.store
        if (
            store.sessions.find(job.device.tenant, job.kind, request.entry).guest_key
            != request.guest_key
        ):
            raise ProtocolError(
                "the guest's seed is sealed only to the key that the guest joined with"
            )
        opened = work.hold(
            store.ledger.claim(job, request.entry, self._binding, "deal", after="open")
        )
        pack = work.pop()
        reserved = (stacks.reservation(pack), self.reservation(request.pack)) if pack else None
        entry = work.hold(
            store.ledger.issue(job, _DEAL, opened.expires_at, terms=request.plan, reserved=reserved)
        )
        dealer, ready = work.platform.master.derive("dealer"), work.unseal(entry, pack)
        reply = session.answer_deal(job.body, dealer, entry.id, entry.secret("triples"), ready)
        work.expect_more(request.pack, 1)
        return reply


def _join(work: Work, request: session.Request) -> bytes:
    job, store = work.job, work.platform.store
    found = store.sessions.find(job.device.tenant, job.kind, request.entry)
    if found.host == job.device.id:
        raise ProblemError(Code.INVALID, "a device cannot accept its own invitation")
    pair = "+".join(sorted([found.host, job.device.id]))
    together = Ration(f"{job.kind} sessions", work.platform.settings.sessions_per_pair, pair=pair)
    claim = store.ledger.issue(
        job,
        Binding("guest", _PROTOCOL),
        found.expires_at,
        rations=[_own_ration(work), together],
        effect=lambda into, _: store.sessions.seat(
            into, request.entry, job.device, request.guest_key
        ),
    )
    work.hold(claim)
    return _admit(work, request.entry, 1, found.expires_at)


def _triples(work: Work, request: session.Request) -> bytes:
    step = f"piece {request.piece}"
    entry = work.hold(
        work.platform.store.ledger.claim(work.job, request.entry, _DEAL, step, after="deal")
    )
    return session.corrections(entry.terms, entry.secret("triples"), request.piece)


def _ask(work: Work, request: session.Request) -> bytes:
    job, store = work.job, work.platform.store
    if not all(re.fullmatch(NAME_PATTERN, name) for name in (request.provider, request.vector)):
        raise ProtocolError("this is no provider's or vector's name")
    store.providers.named(job.device.tenant, [request.provider])
    ration = Ration(f"matches with {request.provider}", work.platform.settings.sessions_per_pair)
    entry = work.hold(store.ledger.issue(job, _MATCH, int(time.time()) + 300, rations=[ration]))
    progress = Progress(entry.id, job.step, "", [request.provider])
    return msgspec.msgpack.encode(
        Plan(progress, [tasks.Match(request.vector, request.query)], ANSWER.name)
    )


def _forward(work: Work) -> bytes:
    """An entry passes on one answer: fresh ones to one query would each leak a little more."""
    gathered = msgspec.msgpack.decode(work.job.body, type=Gathered)
    ((provider, answer),) = gathered.answers.items()
    if answer.failure:
        return quote.failure_reply(provider, answer.failure, b"")
    work.hold(
        work.platform.store.ledger.claim(
            work.job, gathered.progress.entry, _MATCH, ANSWER.name, after=PROVIDER.name
        )
    )
    return quote.answers_reply(answer.parts[:1])


def _admit(work: Work, session_id: bytes, side: int, expires_at: int) -> bytes:
    master, seat = work.platform.master, Seat(session_id.hex(), work.job.kind, side, expires_at)
    return session.admit(
        session_id, Tickets(master).issue(work.job.device, seat), master.derive("dealer")
    )


def _own_ration(work: Work) -> Ration:
    return Ration("sessions", work.platform.settings.sessions_per_device)
