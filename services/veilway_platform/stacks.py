"""Each device's precomputed material. It is only a cache: the ledger decides what may be used."""

import secrets
from typing import Protocol

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from veilway_platform.store.ledger import Binding, Entry, Reservation

_ID_BYTES, _NONCE_BYTES = 16, 12


class Stacks(Protocol):
    """A stack of sealed packs per device and kind of job. Any pack may vanish, or come back."""

    def push(self, device_id: str, kind: str, pack: bytes) -> None:
        """Keeps no more than the high water mark, and those only while the device is active."""

    def pop(self, device_id: str, kind: str) -> bytes | None: ...

    def depth(self, device_id: str, kind: str) -> int: ...

    def clear(self, device_id: str, kind: str) -> None: ...

    def request_refill(self, device_id: str, kind: str) -> None:
        """Has the stack filled when there is time. Requests that pile up count as one."""

    def start_refill(self, device_id: str, kind: str) -> None:
        """Notes that the last request has been taken up, so that a later one counts again."""


def seal(entry: Entry, material: bytes) -> bytes:
    """A pack, which only `entry` of the current epoch can open."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return entry.id + nonce + AESGCM(entry.secret("stack")).encrypt(nonce, material, None)


def reservation(pack: bytes | None, binding: Binding) -> Reservation | None:
    """The entry that the pack was made for. It is adopted only if it has this binding."""
    return Reservation(pack[:_ID_BYTES], binding) if pack else None


def unseal(entry: Entry, pack: bytes) -> bytes | None:
    """The pack's material, or None if it is damaged or was made for another entry."""
    start = _ID_BYTES + _NONCE_BYTES
    if len(pack) < start:
        return None
    try:
        return AESGCM(entry.secret("stack")).decrypt(pack[_ID_BYTES:start], pack[start:], None)
    except InvalidTag:
        return None
