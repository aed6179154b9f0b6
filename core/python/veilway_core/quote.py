"""The messages and the envelopes of `quote`."""

from veilway_core._native import (
    MAX_ITINERARIES,
    MAX_LEGS,
    SLOTS,
    NodeKey,
    Parameters,
    answers_reply,
    failure_reply,
    seal_note,
    verify,
)
from veilway_core._native import QuoteRequest as Request

__all__ = [
    "MAX_ITINERARIES",
    "MAX_LEGS",
    "SLOTS",
    "NodeKey",
    "Parameters",
    "Request",
    "answers_reply",
    "failure_reply",
    "seal_note",
    "verify",
]
