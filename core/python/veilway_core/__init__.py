"""The platform's side of each protocol. Private to this distribution."""

from veilway_core._native import ProtocolError, bignum_backend, pool_cpu_seconds

__all__ = ["ProtocolError", "bignum_backend", "pool_cpu_seconds"]
