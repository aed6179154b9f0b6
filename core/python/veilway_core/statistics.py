"""What providers and the worker must do alike in a round of statistics."""

import hashlib
import secrets

import msgspec

from veilway_core.providers import NodeKey, seal_to
from veilway_core.tasks import RoundTerms

# A node of release 1 sends OpenFHE's own bytes, which start with 1.
_SEALED = b"\x02"


def digest(*parts: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(["veilway statistics 1", *parts])).digest()


def round_name(terms: RoundTerms) -> str:
    """What OpenFHE knows the round by."""
    return digest(terms).hex()


def seal_partial_decryption(worker_key: bytes, terms: RoundTerms, partial: bytes) -> bytes:
    """Together they give every cell, also those that the report leaves out. One that is sealed is
    enough to hide them."""
    return _SEALED + seal_to(worker_key, _context(terms), partial, secrets.token_bytes(32))


def open_partial_decryption(key: NodeKey, terms: RoundTerms, sent: bytes) -> bytes:
    return key.open(_context(terms), sent[1:]) if sent.startswith(_SEALED) else sent


def _context(terms: RoundTerms) -> bytes:
    return digest("partial decryption", terms)
