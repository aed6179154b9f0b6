"""Legs, their prices, and why some have none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import iso4217
import msgspec
from veilway_files import InputError

from veilway_edge.names import hints

_IN_PASSES = "`passes` lists it"
_MAX_PASSENGERS = 99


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
    passengers: int = 1
    vehicle_type: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.passengers <= _MAX_PASSENGERS:
            raise ValueError(f"a leg may have 1 to {_MAX_PASSENGERS} passengers")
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


class Classed(NamedTuple):
    """Whether a plan's or a product's price is that of one ride."""

    id: str
    name: str
    kind: Literal["ride", "pass", "unsure"]
    reason: str

    def refusal(self) -> FareError:
        what = "is taken for a pass" if self.kind == "pass" else "may be a pass"
        change = "move it from `passes`" if self.reason == _IN_PASSES else "add it"
        return FareError(
            "pass",
            f"{quoted(self.id)} {what}, as {self.reason}. If its price is one ride's, "
            f"its provider can {change} to `single_rides`",
        )


class Tariff(Protocol):
    currency: str
    classes: list[Classed]
    unknown_fields: set[str]
    notes: list[str]
    """How its files were read, in sentences."""

    def catalogue(self) -> dict[str, dict[str, str]]:
        """For each kind of thing that a leg can name, the ids and their names."""

    def price(self, legs: Sequence[Leg], ignored: Collection[str] = ()) -> Fare:
        """Prices consecutive legs together. `ignored` has the unknown fields that do no harm."""


@dataclass(frozen=True)
class Passes:
    """Neither format marks a pass, so its name decides, unless the provider lists its id."""

    passes: Sequence[str] = ()
    single_rides: Sequence[str] = ()

    @cached_property
    def _is_pass(self) -> dict[str, bool]:
        return dict.fromkeys(self.single_rides, False) | dict.fromkeys(self.passes, True)

    def classify(self, product: str, name: str, doubt: str = "") -> Classed:
        """`doubt` is what else points to a pass. It counts if the name says nothing."""
        if self._is_pass.get(product):
            return Classed(product, name, "pass", _IN_PASSES)
        if product in self._is_pass:
            return Classed(product, name, "ride", "`single_rides` lists it")
        of_pass, of_one_ride = hints(name)
        if of_pass and of_one_ride:
            return Classed(product, name, "unsure", "its name suggests both a pass and one ride")
        if of_pass or of_one_ride:
            return Classed(product, name, "pass" if of_pass else "ride", "its name suggests so")
        if hints(product).of_pass:
            doubt = "its id suggests a pass"
        if doubt:
            return Classed(product, name, "unsure", doubt)
        return Classed(product, name, "ride", "nothing suggests a pass")


def quoted(text: str) -> str:
    """A provider's text for a message: short, and with what cannot be printed escaped."""
    return f'"{repr(text[:100])[1:-1]}"'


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
