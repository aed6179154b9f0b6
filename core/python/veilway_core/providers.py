"""Providers' keys, and the replies that carry their answers to a device."""

from veilway_core._native import (
    MAX_HANDOVERS,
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
    "NodeKey",
    "answers_reply",
    "failure_reply",
    "lineage",
    "seal_note",
    "seal_to",
    "verify",
]
