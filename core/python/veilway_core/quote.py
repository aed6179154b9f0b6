"""The messages and the envelopes of `quote`."""

from veilway_core._native import (
    MAX_HANDOVERS,
    MAX_ITINERARIES,
    MAX_LEGS,
    SLOTS,
    NodeKey,
    Parameters,
    answers_reply,
    discount_slot,
    failure_reply,
    is_vouched_for,
    lineage,
    seal_note,
    verify,
    vouch,
)
from veilway_core._native import QuoteRequest as Request

__all__ = [
    "MAX_HANDOVERS",
    "MAX_ITINERARIES",
    "MAX_LEGS",
    "SLOTS",
    "NodeKey",
    "Parameters",
    "Request",
    "answers_reply",
    "discount_slot",
    "failure_reply",
    "is_vouched_for",
    "lineage",
    "seal_note",
    "verify",
    "vouch",
]
