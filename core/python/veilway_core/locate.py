"""Radio maps, and the platform's side of `locate`."""

from veilway_core._native import (
    MAX_ACCESS_POINTS,
    MAX_NEIGHBOURS,
    MAX_REFERENCE_POINTS,
    BatchTerms,
    RadioMap,
    encode,
    identifier,
    masks,
)
from veilway_core._native import LocateRequest as Request
from veilway_core._native import LocateStep as Step

__all__ = [
    "MAX_ACCESS_POINTS",
    "MAX_NEIGHBOURS",
    "MAX_REFERENCE_POINTS",
    "BatchTerms",
    "RadioMap",
    "Request",
    "Step",
    "encode",
    "identifier",
    "masks",
]
