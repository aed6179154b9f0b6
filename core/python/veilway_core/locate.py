"""Radio maps, and the platform's side of `locate`."""

from veilway_core._native import (
    KEY_BYTES,
    MAX_ACCESS_POINTS,
    MAX_NEIGHBOURS,
    MAX_REFERENCE_POINTS,
    Header,
    RadioMap,
    encode,
    identifier,
    masks,
)

__all__ = [
    "KEY_BYTES",
    "MAX_ACCESS_POINTS",
    "MAX_NEIGHBOURS",
    "MAX_REFERENCE_POINTS",
    "Header",
    "RadioMap",
    "encode",
    "identifier",
    "masks",
]
