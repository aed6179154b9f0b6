"""The messages, the parameters and the vouchers of `quote`."""

from veilway_core._native import (
    MAX_ITINERARIES,
    MAX_LEGS,
    SLOTS,
    Parameters,
    Purpose,
    discount_slot,
    is_vouched_for,
    vouch,
)
from veilway_core._native import QuoteRequest as Request
from veilway_core._native import QuoteStep as Step

__all__ = [
    "MAX_ITINERARIES",
    "MAX_LEGS",
    "SLOTS",
    "Parameters",
    "Purpose",
    "Request",
    "Step",
    "discount_slot",
    "is_vouched_for",
    "vouch",
]
