"""Settling a period between a billing provider and the providers that carried its legs.

The billing provider sends each of them one list, of the ids of all the shares that it billed. Each
finds its own there, and states their sum. So the billing provider learns what it owes each, and not
which invoices that is for. The list has no amounts, accounts or times.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta
from veilway_files import InputError

from veilway_edge.quote.durable import write_once
from veilway_edge.quote.invoices import Invoice, Invoices
from veilway_edge.quote.parcels import HexKey
from veilway_edge.quote.shares import Share, Shares

_MAX_BYTES = 500_000_000
# A share is recorded just before its invoice, which may be on the next day, or by another clock.
_MARGIN = timedelta(days=1)

Totals = dict[Annotated[str, Meta(pattern=r"^[A-Z]{3}\Z")], Decimal]
"""By currency."""


class _Period(msgspec.Struct):
    first_day: date
    last_day: date

    def __post_init__(self) -> None:
        if not date(2000, 1, 1) <= self.first_day <= self.last_day < date(3000, 1, 1):
            raise ValueError("the period must end no sooner than it starts, in 2000 to 2999")


class Billed(_Period, tag="billed shares 1"):
    """The billing provider's list."""

    shares: list[str]
    """Sorted, so that their order shows neither their times nor which belong together."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()


class Statement(_Period, tag="statement 1"):
    """What one provider is owed."""

    billed: HexKey
    """The digest of the list that it answers."""
    signing_key: HexKey
    """It tells one provider's statements from another's."""
    totals: Totals

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(one.is_finite() and 0 <= one < 10**18 for one in self.totals.values()):
            raise ValueError("a total is negative or too large")


_Document = TypeVar("_Document", Billed, Statement)


@dataclass(frozen=True)
class Books:
    """A billing provider's invoices of a period, by their days in UTC."""

    billed: Billed
    invoices: int
    totals: Totals
    incomplete: Totals
    """The part of the totals that is from invoices in which some share has no id."""

    @classmethod
    def of(cls, invoices: Invoices, first_day: date, last_day: date) -> "Books":
        try:
            billed = Billed(first_day, last_day, [])
        except ValueError as error:
            raise InputError(str(error)) from None
        found = [one for one in invoices if first_day <= _day(one) <= last_day]
        billed.shares = sorted(share for one in found for share in one.shares if share)
        return cls(
            billed,
            len(found),
            _totals((one.currency, one.total) for one in found),
            _totals((one.currency, one.total) for one in found if None in one.shares),
        )

    def unclaimed(self, statements: Sequence[Statement]) -> Totals:
        """What was billed, less what the statements ask for. Empty if they agree."""
        if any(one.billed != self.billed.digest for one in statements):
            raise InputError(
                "a statement answers another list than that of this period's invoices as they are "
                "now: send the list again, once the period is over"
            )
        if len({one.signing_key for one in statements}) < len(statements):
            raise InputError("two of the statements are from one provider")
        claims = [(code, -amount) for one in statements for code, amount in one.totals.items()]
        left = _totals([*self.totals.items(), *claims])
        return {currency: amount for currency, amount in left.items() if amount}


@dataclass(frozen=True)
class Earnings:
    """A provider's own shares, as a list divides them."""

    billed: Billed
    listed: list[Share]
    unlisted: list[Share]
    """The period's others: repeats, invoices that failed, and other billing providers'."""

    @classmethod
    def of(cls, shares: Shares, billed: Billed) -> "Earnings":
        around = shares.between(billed.first_day - _MARGIN, billed.last_day + _MARGIN)
        # A file that was copied twice counts once.
        own, ids = {share.id: share for share in around}.values(), set(billed.shares)
        in_period = (one for one in own if billed.first_day <= _day(one) <= billed.last_day)
        return cls(
            billed,
            [one for one in own if one.id in ids],
            [one for one in in_period if one.id not in ids],
        )

    def state(self, shares: Shares, signing_key: bytes, at_least: int) -> Statement:
        """A sum of few shares shows the billing provider their amounts, and so does the difference
        of two sums that overlap. So a share is only ever stated among the same others."""
        if len(self.listed) < at_least:
            raise InputError(
                f"only {len(self.listed)} of your shares are listed, and so small a sum can show "
                "the billing provider your legs. Ask for a longer period, or lower --at-least"
            )
        ids, stated = {share.id for share in self.listed}, shares.directory / "stated"
        try:
            for path in stated.glob("*.txt"):
                earlier = set(path.read_text().split())
                if earlier & ids and earlier != ids:
                    raise InputError(
                        "an earlier statement has some of these shares, and the two together can "
                        f"show the billing provider your legs. If it was never sent, delete {path}"
                    )
            stated.mkdir(parents=True, exist_ok=True)
            content = "\n".join(sorted(ids)).encode()
            name = f"{self.billed.first_day}.{hashlib.sha256(content).hexdigest()[:16]}.txt"
            write_once(stated / name, content)
        except OSError as error:
            raise InputError(f"{stated} cannot be used: {error.strerror}") from None
        period = self.billed.first_day, self.billed.last_day
        return Statement(*period, self.billed.digest, signing_key.hex(), share_totals(self.listed))


def share_totals(shares: Iterable[Share]) -> Totals:
    return _totals((share.currency, share.amount) for share in shares)


def read_document(path: Path, kind: type[_Document]) -> _Document:
    what = "list of billed shares" if kind is Billed else "provider's statement"
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over the limit of 500 MB")
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is no {what}: {error}") from None


def write_document(path: Path, document: Billed | Statement) -> None:
    try:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def _day(record: Invoice | Share) -> date:
    return record.recorded_at.astimezone(UTC).date()


def _totals(amounts: Iterable[tuple[str, Decimal]]) -> Totals:
    totals = defaultdict[str, Decimal](Decimal)
    for currency, amount in amounts:
        totals[currency] += amount
    return dict(totals)
