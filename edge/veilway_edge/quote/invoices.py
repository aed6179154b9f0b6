"""A billing provider's record: a JSON file for each invoice, and a mark and an answer for each bill
that it has opened. Each is written once."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import msgspec

from veilway_edge.quote.parcels import HexKey


class Origin(msgspec.Struct):
    """Hashes of the reference, and of that with the legs, under a key that only the device has."""

    device: HexKey
    legs: HexKey


class Invoice(msgspec.Struct):
    account: str
    reference: str
    total: Decimal
    currency: str
    tax_to_add: bool
    origin: Origin | None = None
    """None from a device of release 1."""
    recorded_at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))

    def repeats(self, earlier: "Invoice") -> bool:
        """One device's legs can be compared, whatever they cost by now. Else the price must do."""
        if self.origin and earlier.origin and self.origin.device == earlier.origin.device:
            return self.origin.legs == earlier.origin.legs
        return (self.total, self.currency) == (earlier.total, earlier.currency)


class Invoices:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._marks = directory / ".bills"

    def claim(self, reply_key: str, total: bytes) -> bool:
        """Whether this is the first total for the bill with this key, or the very same again."""
        digest = _hash(total).encode()
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._marks.mkdir(mode=0o700, exist_ok=True)
        return _write_once(self._mark(reply_key), digest) == digest

    def record(self, invoice: Invoice) -> Invoice:
        """The invoice for this account and reference, which is an earlier one if there is any."""
        name = _hash(msgspec.json.encode([invoice.account, invoice.reference]))
        kept = _write_once(self._directory / f"{name}.json", msgspec.json.encode(invoice))
        return msgspec.json.decode(kept, type=Invoice)

    def record_refusal(self, reply_key: str, code: str) -> None:
        """This waits for the disk as `record` does, so that a refusal comes no sooner."""
        _write_once(self._mark(reply_key).with_suffix(".refused"), code.encode())

    def answer_once(self, reply_key: str, settle: Callable[[], bytes]) -> bytes:
        """The note that `settle` first gave for a claimed bill. If each repeat were decrypted, the
        platform could time the outcome as finely as it liked."""
        path = self._mark(reply_key).with_suffix(".answer")
        # NFS locks a file only if it is open for writing.
        with self._mark(reply_key).open("r+b") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX)
            return path.read_bytes() if path.exists() else _write_once(path, settle())

    def _mark(self, reply_key: str) -> Path:
        return self._marks / _hash(reply_key.encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write_once(path: Path, content: bytes) -> bytes:
    """What the file holds once it is on disk."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", buffering=0) as draft:
        draft.write(content)
        os.fsync(draft.fileno())
        # A link never replaces a file, so replicas that share the directory agree.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
    handle = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
    return path.read_bytes()
