"""A provider's record of what it charged in each invoice.

It cannot tell which of these a billing provider went on to record. So each share is named by the
hash of its voucher, which is new with each answer, and which only that invoice's bill comes with.
"""

import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
from veilway_files import InputError

from veilway_edge.pricing import Figures, Pricer
from veilway_edge.quote.durable import sync_directory, write_once

# Each process has files of its own, as appending to one is not safe over NFS.
_WRITER = secrets.token_hex(4)


class Share(msgspec.Struct, frozen=True):
    id: str
    amount: Decimal
    currency: str
    tax_to_add: bool
    recorded_at: datetime


def share_id(voucher: bytes) -> str:
    return hashlib.sha256(b"veilway share 1" + voucher).hexdigest()[:32]


class Shares:
    """Lines of JSON, in a file for each day and process."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._stated = directory / "stated"
        self.damaged_lines = 0
        """Those that `until` has skipped. A crash or a full disk leaves one, and no answer."""

    def record(self, voucher: bytes, pricer: Pricer, figures: Figures) -> None:
        """It is on disk before the answer leaves."""
        amount, now = Decimal(figures.amount).scaleb(-pricer.digits), datetime.now(UTC)
        share = Share(share_id(voucher), amount, pricer.currency, figures.tax_to_add, now)
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.directory / f"{now.date()}.{_WRITER}.jsonl").open("ab") as file:
            # The break comes first, so that a line that was cut short spoils no other.
            file.write(b"\n" + msgspec.json.encode(share))
            file.flush()
            os.fsync(file.fileno())
        sync_directory(self.directory)

    def until(self, last_day: date) -> Iterator[Share]:
        for path in sorted(self.directory.glob("*.jsonl")):
            if path.name[:10] <= str(last_day):
                try:
                    yield from self._read(path)
                except OSError as error:
                    raise InputError(f"{path} cannot be read: {error.strerror}") from None

    def stated_for_others(self, digest: str) -> set[str]:
        """The ids of the shares that have been stated for any list but the one with this digest."""
        paths = (path for path in self._stated.glob("*.txt") if path.stem != digest)
        return {one for path in paths for one in path.read_text().split()}

    def mark_stated(self, digest: str, ids: Iterable[str]) -> None:
        path, content = self._stated / f"{digest}.txt", "\n".join(sorted(ids)).encode()
        try:
            self._stated.mkdir(exist_ok=True)
            kept = write_once(path, content)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}") from None
        if kept != content:
            raise InputError(
                "this list was answered with other shares, and the difference could show the "
                f"billing provider your legs. If that statement was never sent, delete {path}"
            )

    def _read(self, path: Path) -> Iterator[Share]:
        with path.open("rb") as file:
            for line in filter(bytes.strip, file):
                try:
                    yield msgspec.json.decode(line, type=Share)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    self.damaged_lines += 1
