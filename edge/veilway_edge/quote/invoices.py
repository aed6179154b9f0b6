"""A billing provider's record: a JSON file for each invoice, and a mark and an answer for each bill
that it has opened. Each is written once."""

import fcntl
import hashlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
from veilway_files import InputError

from veilway_edge.quote.durable import write_once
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
    shares: list[str | None] = msgspec.field(default_factory=lambda: [None])
    """The id of each provider's share. None for one that has none, as from release 1."""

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
        return write_once(self._mark(reply_key), digest) == digest

    def record(self, invoice: Invoice) -> Invoice:
        """The invoice for this account and reference, which is an earlier one if there is any."""
        name = _hash(msgspec.json.encode([invoice.account, invoice.reference]))
        kept = write_once(self._directory / f"{name}.json", msgspec.json.encode(invoice))
        return msgspec.json.decode(kept, type=Invoice)

    def __iter__(self) -> Iterator[Invoice]:
        for path in self._directory.glob("[!.]*.json"):
            try:
                yield msgspec.json.decode(path.read_bytes(), type=Invoice)
            except (OSError, msgspec.DecodeError) as error:
                raise InputError(f"{path} is no invoice that can be read: {error}") from None

    def record_refusal(self, reply_key: str, code: str) -> None:
        """This waits for the disk as `record` does, so that a refusal comes no sooner."""
        write_once(self._mark(reply_key).with_suffix(".refused"), code.encode())

    def answer_once(self, reply_key: str, settle: Callable[[], bytes]) -> bytes:
        """The note that `settle` first gave for a claimed bill. If each repeat were decrypted, the
        platform could time the outcome as finely as it liked."""
        path = self._mark(reply_key).with_suffix(".answer")
        # NFS locks a file only if it is open for writing.
        with self._mark(reply_key).open("r+b") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX)
            return path.read_bytes() if path.exists() else write_once(path, settle())

    def _mark(self, reply_key: str) -> Path:
        return self._marks / _hash(reply_key.encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
