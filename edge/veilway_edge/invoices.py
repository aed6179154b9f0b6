"""A billing provider's record: a JSON file for each invoice, written once."""

import hashlib
import os
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import msgspec


class Invoice(msgspec.Struct):
    account: str
    reference: str
    total: Decimal
    currency: str
    tax_to_add: bool
    recorded_at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))


def record(directory: Path, invoice: Invoice) -> Invoice:
    """The invoice for this account and reference, which is an earlier one if there is any."""
    name = hashlib.sha256(msgspec.json.encode([invoice.account, invoice.reference])).hexdigest()
    path = directory / f"{name}.json"
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=directory, prefix=".", buffering=0) as draft:
        draft.write(msgspec.json.encode(invoice))
        os.fsync(draft.fileno())
        # A link never replaces a file, so replicas that share the directory agree.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
    handle = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
    return msgspec.json.decode(path.read_bytes(), type=Invoice)
