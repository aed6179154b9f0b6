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

from veilway_edge.quote.invoices import Invoice, Invoices
from veilway_edge.quote.parcels import HexKey
from veilway_edge.quote.shares import Share, Shares

_MAX_BYTES = 500_000_000
_CLOCK_MARGIN = timedelta(days=1)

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
        if len({(one.signing_key, one.billed) for one in statements}) < len(statements):
            raise InputError("two of the statements are one provider's answer to one list")
        claims = [(code, -amount) for one in statements for code, amount in one.totals.items()]
        left = _totals([*self.totals.items(), *claims])
        return {currency: amount for currency, amount in left.items() if amount}


@dataclass(frozen=True)
class Earnings:
    """A provider's own shares, as a list divides them.

    A share is stated for one list only. The difference of two sums that overlap would show the
    billing provider the rest, and it could pay the share twice.
    """

    billed: Billed
    owed: list[Share]
    stated_before: list[Share]
    unlisted: list[Share]
    """The period's others: repeats, invoices that failed, and other billing providers'."""

    @classmethod
    def of(cls, shares: Shares, billed: Billed) -> "Earnings":
        listed, stated = set(billed.shares), shares.stated_for_others(billed.digest)
        # A share can be older than its invoice by any time. One that was copied twice counts once.
        own = {
            share.id: share
            for share in shares.until(billed.last_day + _CLOCK_MARGIN)
            if share.id in listed or billed.first_day <= _day(share) <= billed.last_day
        }.values()
        return cls(
            billed,
            [one for one in own if one.id in listed and one.id not in stated],
            [one for one in own if one.id in listed and one.id in stated],
            [one for one in own if one.id not in listed],
        )

    def state(self, shares: Shares, signing_key: bytes, at_least: int) -> Statement:
        if len(self.owed) < at_least:
            raise InputError(
                f"you are owed only {len(self.owed)} shares, and so small a sum can show the "
                "billing provider your legs. Wait for the list of a longer period, or lower "
                "--at-least"
            )
        digest, period = self.billed.digest, (self.billed.first_day, self.billed.last_day)
        shares.mark_stated(digest, (share.id for share in self.owed))
        return Statement(*period, digest, signing_key.hex(), share_totals(self.owed))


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
