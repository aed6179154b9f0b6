"""The steps of an attempt. It is counted before its probe is checked, whether or not it goes on."""

import hashlib
import time

from veilway_core import face
from veilway_platform import stacks
from veilway_platform.face import steps
from veilway_platform.face.assertions import assertions
from veilway_platform.face.documents import Policy, Protocol
from veilway_platform.face.steps import KIND
from veilway_platform.face.store.templates import Enrolled
from veilway_platform.jobs import Step
from veilway_platform.link import store as links
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.ledger import Binding, Claim, Reservation, Transaction
from veilway_platform.store.quotas import Quota

from veilway_workers.work import Work

_ATTEMPT_SECONDS = 120

# Changing a circuit or how secrets are derived must change this, which voids older entries.
_VERSION = b"face 1 "


def multiply(work: Work, user: str, step: face.Step.Multiply) -> bytes:
    job, store = work.job, work.platform.store
    enrolled = _find(work, user, "ot", step.profile)
    policy = store.calibrations.policy(job.device.tenant)
    with store.ledger.transaction(job.device) as transaction:
        claim = _issue(work, transaction, enrolled, policy, step.nonce)
        link = links.close(transaction, step.transfer, claim)
    entry = work.settle_before_reply(claim)
    template, keys = store.templates.stored(enrolled), work.use_link(link)
    return face.answer_multiply(job.body, template, entry.id, entry.secret(KIND), keys)


def compare(work: Work, user: str, step: face.Step.Compare) -> bytes:
    job, store = work.job, work.platform.store
    enrolled = store.templates.find(job.device, user)
    with store.ledger.transaction(job.device) as transaction:
        entry = transaction.find(step.entry, _binding(enrolled), after=steps.MULTIPLY.name)
        claim = transaction.claim(job, entry, job.step)
        link = links.close(transaction, step.transfer, claim)
    secret = work.settle_before_reply(claim).secret(KIND)
    return face.answer_compare(job.body, secret, enrolled.threshold, work.use_link(link))


def probe(work: Work, user: str, step: face.Step.Probe) -> bytes:
    job, store = work.job, work.platform.store
    enrolled = _find(work, user, "jl-cf", step.profile)
    policy = store.calibrations.policy(job.device.tenant)
    pack = work.pop_pack()
    reserved = stacks.reservation(pack, pack_binding(enrolled.key))
    with store.ledger.transaction(job.device) as transaction:
        claim = _issue(work, transaction, enrolled, policy, step.nonce, reserved)
    entry = work.settle_before_reply(claim)
    template, randomisers = store.templates.stored(enrolled), work.unseal_pack(entry, pack)
    reply = face.answer_probe(job.body, template, entry.id, entry.secret(KIND), randomisers)
    work.request_refill(enrolled.key, enrolled.size)
    return reply


def release(work: Work, user: str, step: face.Step.Release) -> bytes:
    enrolled = work.platform.store.templates.find(work.job.device, user)
    entry = work.claim(step.entry, _binding(enrolled), after=steps.PROBE.name)
    return face.answer_release(work.job.body, entry.secret(KIND), enrolled.threshold)


def conclude(work: Work, user: str, attempt: bytes, *, after: Step) -> bytes:
    """Both verdicts take the same work, so that neither shows in the time."""
    templates = work.platform.store.templates
    enrolled = templates.find(work.job.device, user)
    entry = work.claim(attempt, _binding(enrolled), after=after.name)
    accepted = face.is_accepted(work.job.body, entry.secret(KIND))
    work.writes.append(lambda into: templates.conclude(into, enrolled, entry.id, accepted))
    assertion = assertions(work.platform.master).sign(
        entry.device.tenant,
        user,
        device=enrolled.device_name,
        nonce=entry.terms.decode(),
        attempt=entry.id,
        issued_at=entry.expires_at - _ATTEMPT_SECONDS,
    )
    return face.verdict(work.job.body, accepted, assertion)


def pack_binding(key: bytes) -> Binding:
    return Binding("randomisers", _VERSION + hashlib.sha256(key).digest())


def _find(work: Work, user: str, protocol: Protocol, profile: bytes) -> Enrolled:
    enrolled = work.platform.store.templates.find(work.job.device, user)
    if (enrolled.protocol, enrolled.profile) != (protocol, profile):
        raise ProblemError(Code.NOT_ENROLLED, "the template has another key or calibration")
    return enrolled


def _issue(
    work: Work,
    transaction: Transaction,
    enrolled: Enrolled,
    policy: Policy,
    nonce: str,
    reserved: Reservation | None = None,
) -> Claim:
    templates = work.platform.store.templates
    return transaction.issue(
        work.job,
        _binding(enrolled),
        int(time.time()) + _ATTEMPT_SECONDS,
        terms=nonce.encode(),
        quotas=[Quota("face logins", policy.logins_per_device)],
        effect=lambda into, entry: templates.count(into, enrolled, entry.id, policy),
        reserved=reserved,
    )


def _binding(enrolled: Enrolled) -> Binding:
    return Binding("attempt", _VERSION + enrolled.id + enrolled.threshold.to_bytes(2))
