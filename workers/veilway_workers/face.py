"""The steps of `face`: which grant or attempt each claims, and what it changes."""

import hashlib
import re
import time

from sqlalchemy import Connection
from veilway_core import ProtocolError, face
from veilway_platform import stacks
from veilway_platform.documents import NAME_PATTERN
from veilway_platform.face import grants
from veilway_platform.face.assertions import Assertions
from veilway_platform.face.steps import KIND, STEPS
from veilway_platform.face.templates import Enrolled
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.demands import Demand
from veilway_platform.store.ledger import Binding, Effect, Entry
from veilway_platform.store.quotas import Ration

from veilway_workers.work import Work

_ATTEMPT_SECONDS = 120

# Changing the circuit or how secrets are derived must change this, which voids older entries.
_PROTOCOL = b"face 1 "


class Face:
    def __init__(self) -> None:
        self.steps = {step.name: step for step in STEPS}

    def answer(self, work: Work) -> bytes:
        job, header, store = work.job, face.Header(work.job.body), work.platform.store
        work.expect_step(header.step)
        if job.step in ("enrol", "delete", "unlock"):
            change = _change(work, header)
            work.hold(grants.spend(store.ledger, job, header.entry, header.user, change))
            return b""
        enrolled = store.templates.find(job.device, header.user)
        if job.step == "probe":
            return self._probe(work, header, enrolled)
        after = "probe" if job.step == "release" else "release"
        entry = work.hold(
            store.ledger.claim(job, header.entry, _binding(enrolled), job.step, after=after)
        )
        if job.step == "release":
            return face.answer_release(job.body, entry.secret(KIND), enrolled.threshold)
        return _finish(work, header.user, enrolled, entry)

    def reservation(self, terms: bytes) -> Binding:
        return Binding("randomisers", _PROTOCOL + hashlib.sha256(terms).digest())

    def precompute(self, entry: Entry, demand: Demand) -> bytes:
        return face.randomisers(demand.terms, demand.size, entry.secret(KIND))

    def _probe(self, work: Work, header: face.Header, enrolled: Enrolled) -> bytes:
        """The attempt is counted before its proof is checked, and whether or not it goes on."""
        job, store = work.job, work.platform.store
        if header.profile != enrolled.profile:
            raise ProblemError(Code.NOT_ENROLLED, "the template has another key or calibration")
        policy, pack = store.calibrations.policy(job.device.tenant), work.pop()
        claim = store.ledger.issue(
            job,
            _binding(enrolled),
            int(time.time()) + _ATTEMPT_SECONDS,
            terms=header.nonce.encode(),
            rations=[Ration("face logins", policy.logins_per_device)],
            effect=lambda into, entry: store.templates.count(into, enrolled, entry.id, policy),
            reserved=(stacks.reservation(pack), self.reservation(enrolled.key)) if pack else None,
        )
        entry = work.hold(claim)
        template = (enrolled.key, store.templates.pairs(enrolled), enrolled.size)
        reply = face.answer_probe(
            job.body, template, entry.id, entry.secret(KIND), work.unseal(entry, pack)
        )
        work.expect_more(enrolled.key, enrolled.size)
        return reply


def _change(work: Work, header: face.Header) -> Effect:
    """What the step does once its grant is claimed. A template is checked before that."""
    store, device, user = work.platform.store, work.job.device, header.user
    if (enrolment := header.enrolment) is None:
        change = store.templates.remove if header.step == "delete" else store.templates.unlock
        return lambda connection, _: change(connection, device, user)

    if not re.fullmatch(NAME_PATTERN, enrolment.model):
        raise ProtocolError("this is no model's name")
    calibration = store.calibrations.get(device.tenant, enrolment.model)
    attester = store.calibrations.policy(device.tenant).attestation_key

    def put(connection: Connection, _grant: Entry) -> None:
        store.templates.put(
            connection, device, user, enrolment, calibration, attested=bool(attester)
        )

    if enrolment.digest != calibration.compile(enrolment.model).digest:
        raise ProblemError(Code.STALE_CALIBRATION)
    if attester and not enrolment.is_attested(user, bytes.fromhex(attester)):
        raise ProblemError(Code.UNATTESTED)
    enrolment.check(len(calibration.mean))
    return put


def _finish(work: Work, user: str, enrolled: Enrolled, entry: Entry) -> bytes:
    """Both verdicts take the same work, so that neither shows in the time."""
    accepted = face.is_accepted(work.job.body, entry.secret(KIND))
    templates = work.platform.store.templates
    work.writes.append(lambda into: templates.conclude(into, enrolled, entry.id, accepted))
    assertion = Assertions(work.platform.master).sign(
        entry.device.tenant,
        user,
        entry.terms.decode(),
        entry.id,
        entry.expires_at - _ATTEMPT_SECONDS,
    )
    return face.verdict(work.job.body, accepted, assertion)


def _binding(enrolled: Enrolled) -> Binding:
    return Binding("attempt", _PROTOCOL + enrolled.id + enrolled.threshold.to_bytes(2))
