"""The steps of `face`: which grant or attempt each claims, and what it changes."""

import hashlib
import re
import time

from sqlalchemy import Connection
from veilway_core import ProtocolError, face
from veilway_platform import stacks
from veilway_platform.documents import NAME_PATTERN
from veilway_platform.face import grants, steps
from veilway_platform.face.assertions import Assertions
from veilway_platform.face.documents import Action
from veilway_platform.face.steps import KIND
from veilway_platform.face.store.templates import Enrolled
from veilway_platform.jobs import Step
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.demands import Demand
from veilway_platform.store.ledger import Binding, Effect, Entry
from veilway_platform.store.quotas import Quota

from veilway_workers.work import Work

_ATTEMPT_SECONDS = 120

# Changing the circuit or how secrets are derived must change this, which voids older entries.
_PROTOCOL = b"face 1 "

_ROUTES: dict[type, Step] = {
    face.Step.Enrol: steps.ENROL,
    face.Step.Delete: steps.DELETE,
    face.Step.Unlock: steps.UNLOCK,
    face.Step.Probe: steps.PROBE,
    face.Step.Release: steps.RELEASE,
    face.Step.Finish: steps.FINISH,
}


class Face:
    def __init__(self) -> None:
        self.steps = {step.name: step for step in steps.STEPS}

    def answer(self, work: Work) -> bytes:
        request = face.Request(work.job.body)
        work.require_route(_ROUTES[type(request.step)])
        match step := request.step:
            case face.Step.Enrol():
                return _enrol(work, request.user, step)
            case face.Step.Delete():
                return _delete(work, request.user, step)
            case face.Step.Unlock():
                return _unlock(work, request.user, step)
            case face.Step.Probe():
                return _probe(work, request.user, step)
            case face.Step.Release():
                return _release(work, request.user, step)
            case face.Step.Finish():
                return _finish(work, request.user, step)

    def pack_binding(self, terms: bytes) -> Binding:
        return _pack_binding(terms)

    def precompute(self, entry: Entry, demand: Demand) -> bytes:
        return face.randomisers(demand.terms, demand.size, entry.secret(KIND))


def _enrol(work: Work, user: str, step: face.Step.Enrol) -> bytes:
    """The template is checked before the grant is spent."""
    store, device, enrolment = work.platform.store, work.job.device, step.enrolment
    if not re.fullmatch(NAME_PATTERN, enrolment.model):
        raise ProtocolError("this is no model's name")
    calibration = store.calibrations.get(device.tenant, enrolment.model)
    attester = store.calibrations.policy(device.tenant).attestation_key
    if enrolment.digest != calibration.compile(enrolment.model).digest:
        raise ProblemError(Code.STALE_CALIBRATION)
    if attester and not enrolment.is_attested(user, bytes.fromhex(attester)):
        raise ProblemError(Code.UNATTESTED)
    enrolment.check(len(calibration.mean))

    def put(connection: Connection, _grant: Entry) -> None:
        store.templates.put(
            connection, device, user, enrolment, calibration, attested=bool(attester)
        )

    return _spend_grant(work, step.grant, user, "enrol", put)


def _delete(work: Work, user: str, step: face.Step.Delete) -> bytes:
    def remove(connection: Connection, _grant: Entry) -> None:
        work.platform.store.templates.remove(connection, work.job.device, user)

    return _spend_grant(work, step.grant, user, "delete", remove)


def _unlock(work: Work, user: str, step: face.Step.Unlock) -> bytes:
    def unlock(connection: Connection, _grant: Entry) -> None:
        work.platform.store.templates.unlock(connection, work.job.device, user)

    return _spend_grant(work, step.grant, user, "unlock", unlock)


def _probe(work: Work, user: str, step: face.Step.Probe) -> bytes:
    """The attempt is counted before its proof is checked, and whether or not it goes on."""
    job, store = work.job, work.platform.store
    enrolled = store.templates.find(job.device, user)
    if step.profile != enrolled.profile:
        raise ProblemError(Code.NOT_ENROLLED, "the template has another key or calibration")
    policy = store.calibrations.policy(job.device.tenant)
    pack = work.pop_pack()
    claim = store.ledger.issue(
        job,
        _attempt_binding(enrolled),
        int(time.time()) + _ATTEMPT_SECONDS,
        terms=step.nonce.encode(),
        quotas=[Quota("face logins", policy.logins_per_device)],
        effect=lambda into, entry: store.templates.count(into, enrolled, entry.id, policy),
        reserved=stacks.reservation(pack, _pack_binding(enrolled.key)),
    )
    entry = work.settle_before_reply(claim)
    template = face.StoredTemplate(
        key=enrolled.key, pairs=store.templates.pairs(enrolled), values=enrolled.size
    )
    randomisers = work.unseal_pack(entry, pack)
    reply = face.answer_probe(job.body, template, entry.id, entry.secret(KIND), randomisers)
    work.request_refill(enrolled.key, enrolled.size)
    return reply


def _release(work: Work, user: str, step: face.Step.Release) -> bytes:
    enrolled = work.platform.store.templates.find(work.job.device, user)
    entry = work.claim(step.entry, _attempt_binding(enrolled), after=steps.PROBE.name)
    return face.answer_release(work.job.body, entry.secret(KIND), enrolled.threshold)


def _finish(work: Work, user: str, step: face.Step.Finish) -> bytes:
    """Both verdicts take the same work, so that neither shows in the time."""
    templates = work.platform.store.templates
    enrolled = templates.find(work.job.device, user)
    entry = work.claim(step.entry, _attempt_binding(enrolled), after=steps.RELEASE.name)
    accepted = face.is_accepted(work.job.body, entry.secret(KIND))
    work.writes.append(lambda into: templates.conclude(into, enrolled, entry.id, accepted))
    assertion = Assertions(work.platform.master).sign(
        entry.device.tenant,
        user,
        nonce=entry.terms.decode(),
        attempt=entry.id,
        issued_at=entry.expires_at - _ATTEMPT_SECONDS,
    )
    return face.verdict(work.job.body, accepted, assertion)


def _spend_grant(work: Work, grant: bytes, user: str, action: Action, change: Effect) -> bytes:
    claim = grants.spend(work.platform.store.ledger, work.job, grant, user, action, change)
    work.settle_before_reply(claim)
    return b""


def _attempt_binding(enrolled: Enrolled) -> Binding:
    return Binding("attempt", _PROTOCOL + enrolled.id + enrolled.threshold.to_bytes(2))


def _pack_binding(key: bytes) -> Binding:
    return Binding("randomisers", _PROTOCOL + hashlib.sha256(key).digest())
