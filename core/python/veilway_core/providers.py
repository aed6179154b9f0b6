"""Providers' keys, and the replies that carry their answers to a device."""

from veilway_core._native import (
    MAX_HANDOVERS,
    X_WING_KEY_BYTES,
    NodeKey,
    answers_reply,
    failure_reply,
    lineage,
    seal_note,
    seal_to,
    verify,
)

__all__ = [
    "MAX_HANDOVERS",
    "X_WING_KEY_BYTES",
    "NodeKey",
    "answers_reply",
    "failure_reply",
    "lineage",
    "seal_note",
    "seal_to",
    "verify",
]
