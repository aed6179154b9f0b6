"""Legs, their prices, and why some have none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Protocol

import iso4217
import msgspec
from veilway_files import InputError

_PASS = re.compile(
    r"\b(pass|passes|unlimited|subscription|season|annual|yearly|monthly|weekly|daily|mensuel\w*"
    r"|annuel\w*|laissez-passer|abonn\w*|abono|\d+[- ]?(day|jour|tage|dag)\w*)\b"
    r"|(sesong|dagers|dags|måneds|års|tages|wochen|monats|jahres)(kort|karte|ticket|pass)",
    re.IGNORECASE,
)


class Leg(msgspec.Struct, frozen=True, rename={"origin": "from", "destination": "to"}):
    """One ride, as the traveller gave it. `origin` and `destination` are its `from` and `to`."""

    plan: str | None = None
    origin: str | None = None
    destination: str | None = None
    minutes: Decimal | None = None
    km: Decimal | None = None
    depart: str | None = None
    route: str | None = None
    rider_category: str | None = None
    fare_media: str | None = None
    code: str | None = None

    def __post_init__(self) -> None:
        for amount in (self.minutes, self.km):
            if amount is not None and not (amount.is_finite() and 0 <= amount <= 10**6):
                raise ValueError("minutes and km must be from 0 to 1000000")

    @property
    def departure(self) -> datetime | None:
        """`depart` as a time, which is naive unless it gives its offset."""
        if self.depart is None:
            return None
        try:
            if 1970 < (moment := datetime.fromisoformat(self.depart.strip().upper())).year < 3000:
                return moment
        except ValueError:
            pass
        raise FareError("invalid-leg", "depart must be like 2026-05-04T08:30, in ISO 8601")


@dataclass(frozen=True)
class Fare:
    """The price of consecutive legs, in the currency's main unit."""

    amount: Decimal
    tax_to_add: bool = False


class FareError(Exception):
    """A fare that cannot be worked out. Only the traveller sees its code and its detail."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Tariff(Protocol):
    currency: str

    def catalogue(self) -> dict[str, dict[str, str]]:
        """For each kind of thing that a leg can name, the ids and their names."""

    def price(self, legs: Sequence[Leg]) -> Fare:
        """Prices consecutive legs together."""


@dataclass(frozen=True)
class Passes:
    """Neither format marks a pass, so its name decides, unless the provider lists its id."""

    passes: Sequence[str] = ()
    single_rides: Sequence[str] = ()

    def include(self, product: str, name: str, *, if_unsure: bool = False) -> bool:
        if product in self.passes or product in self.single_rides:
            return product in self.passes
        return if_unsure or bool(_PASS.search(name))


def needs(field: str, why: str = "") -> FareError:
    return FareError("missing-field", f"the leg needs `{field}`{why and f', as {why}'}")


def only_currency(found: set[str], chosen: str | None, source: str) -> str:
    codes = sorted({code.upper() for code in found})
    if not codes:
        raise InputError(f"{source} has no fares")
    if chosen not in codes and (chosen or len(codes) > 1):
        raise InputError(f"{source} is in {' and '.join(codes)}: set `currency` to one of them")
    return chosen or codes[0]


def digits(currency: str) -> int:
    """The decimal places of the minor unit. Raises ValueError for a code that has none."""
    try:
        places = iso4217.Currency(currency).exponent
    except ValueError:
        places = None
    if places is None:
        raise ValueError(f"{currency[:20]!r} is no ISO 4217 currency")
    return int(places)


def whole(amount: Decimal) -> int:
    """Rounds, with halves going up."""
    return int(amount.to_integral_value(ROUND_HALF_UP))
