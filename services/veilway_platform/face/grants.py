"""The operator's leave for one change to one template. A grant is a ledger entry."""

import hashlib
import secrets
import time
from datetime import UTC, datetime

from veilway_platform.face.documents import Action, Grant
from veilway_platform.jobs import Device, Job
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.ledger import Binding, Claim, Effect, Entry, Ledger, Transaction

_SECONDS = 300


def issue(ledger: Ledger, device: Device, user: str, action: Action) -> Grant:
    expires_at = int(time.time()) + _SECONDS
    entry = ledger.reserve(device, _binding(user, action), expires_at, secrets.token_bytes(16))
    return Grant(grant=entry.id.hex(), expires_at=datetime.fromtimestamp(entry.expires_at, UTC))


def claim(
    transaction: Transaction,
    job: Job,
    grant: bytes,
    user: str,
    action: Action,
    *,
    step: str = "spend",
    after: str | None = None,
    change: Effect | None = None,
) -> Claim:
    """Makes the change with the step's one claim, so that a repeat does not make it again."""
    try:
        entry = transaction.find(grant, _binding(user, action), after)
        return transaction.claim(job, entry, step, effect=change)
    except ProblemError as problem:
        if problem.code not in (Code.VOID_ENTRY, Code.USED_ENTRY):
            raise
        detail = f"this takes a fresh, unused grant to {action}, for this user and device"
        raise ProblemError(Code.BAD_GRANT, detail) from None


def share_seed(grant: Entry) -> bytes:
    """What the platform's share follows from. The random terms are pruned with the grant, so that
    its id and the master key do not give the seed."""
    return grant.secret(f"face share {grant.terms.hex()}")


def _binding(user: str, action: Action) -> Binding:
    return Binding(f"grant to {action}", b"face 1 " + hashlib.sha256(user.encode()).digest())
