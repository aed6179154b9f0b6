"""The operator's leave for one change to one template. A grant is a ledger entry."""

import hashlib
import time
from datetime import UTC, datetime

from veilway_platform.face.documents import Action, Grant
from veilway_platform.jobs import Device, Job
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.ledger import Binding, Claim, Effect, Ledger

_SECONDS = 300


def issue(ledger: Ledger, device: Device, user: str, action: Action) -> Grant:
    entry = ledger.reserve(device, _binding(user, action), int(time.time()) + _SECONDS)
    return Grant(grant=entry.id.hex(), expires_at=datetime.fromtimestamp(entry.expires_at, UTC))


def spend(
    ledger: Ledger, job: Job, grant: bytes, user: str, action: Action, change: Effect
) -> Claim:
    """Makes the change with the grant's one claim, so that a repeat does not make it again."""
    try:
        binding = _binding(user, action)
        return ledger.claim(job, grant, binding, "spend", after=None, effect=change)
    except ProblemError as problem:
        if problem.code not in (Code.VOID_ENTRY, Code.USED_ENTRY):
            raise
        detail = f"this takes a fresh, unused grant to {action}, for this user and device"
        raise ProblemError(Code.BAD_GRANT, detail) from None


def _binding(user: str, action: Action) -> Binding:
    return Binding(f"grant to {action}", b"face 1 " + hashlib.sha256(user.encode()).digest())
