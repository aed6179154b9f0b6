"""Masks on the providers' tallies, which cancel in their sum.

Nothing proves a ciphertext well formed, and a crafted one makes the partial decryptions show the
round's secret key. So each pair of providers agrees on a mask, which one adds and the other
subtracts. That key then opens no more than the total.
"""

import hashlib
import secrets

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from veilway_core import ProtocolError
from veilway_core.statistics import digest
from veilway_core.tasks import RoundTerms

_KEY_BYTES = 32
# So much wider than the plaintext modulus that a mask is uniform once it is reduced.
_MASK_BYTES = 24
# A mask key follows the key share, where a node of release 1 does not read. The signed commitment
# covers both, so nobody can take it away.
_LABEL = b"veilway mask key 1"
_SUFFIX_BYTES = len(_LABEL) + _KEY_BYTES


def new_mask_secret() -> bytes:
    return secrets.token_bytes(_KEY_BYTES)


def with_mask_key(share: bytes, mask_secret: bytes) -> bytes:
    public = X25519PrivateKey.from_private_bytes(mask_secret).public_key()
    return share + _LABEL + public.public_bytes_raw()


def without_mask_key(revealed: bytes) -> bytes:
    return revealed[:-_SUFFIX_BYTES] if has_mask_key(revealed) else revealed


def has_mask_key(revealed: bytes) -> bool:
    return revealed[-_SUFFIX_BYTES:-_KEY_BYTES] == _LABEL


def masked(
    tally: list[int], terms: RoundTerms, position: int, mask_secret: bytes, revealed: list[bytes]
) -> list[int]:
    """`revealed` is every provider's share. A pair has a mask if both shares have a mask key."""
    keys = {place: one[-_KEY_BYTES:] for place, one in enumerate(revealed) if has_mask_key(one)}
    if keys.pop(position, None) is None:
        return tally
    for partner, key in keys.items():
        # With the pair in the seed, a provider that copies a key cannot cancel its owner's mask.
        seed = digest("mask", terms, sorted([position, partner]), _agree(mask_secret, key))
        sign = 1 if position < partner else -1
        mask = _expand(seed, len(tally))
        tally = [value + sign * word for value, word in zip(tally, mask, strict=True)]
    return tally


def _agree(mask_secret: bytes, key: bytes) -> bytes:
    own = X25519PrivateKey.from_private_bytes(mask_secret)
    try:
        return own.exchange(X25519PublicKey.from_public_bytes(key))
    except ValueError:
        raise ProtocolError("a partner's mask key is unusable") from None


def _expand(seed: bytes, count: int) -> list[int]:
    stream = hashlib.shake_256(seed).digest(count * _MASK_BYTES)
    starts = range(0, len(stream), _MASK_BYTES)
    return [int.from_bytes(stream[start : start + _MASK_BYTES], "little") for start in starts]
