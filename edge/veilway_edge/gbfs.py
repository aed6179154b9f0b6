"""GBFS `system_pricing_plans`, versions 2.2 to 3.1."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

import msgspec
from veilway_files import InputError
from veilway_files.encodings import undecoded

from veilway_edge.fares import Fare, FareError, Leg, Passes, needs, only_currency
from veilway_edge.names import tells_of_recurring_price
from veilway_edge.unknown import is_descriptive, refuse_unknown

_MONEY = re.compile(r"pric|fee|cost|charg|fare|rate|tax|amount|bill|deposit|minimum", re.I)
_ID = re.compile(r"(_id|[a-z]Id)s?$")
# A leg has no reservation, and surge pricing only tells that the published prices have risen.
_NOT_NEEDED = {"reservation_price_per_min", "reservation_price_flat_rate", "surge_pricing"}
# No single ride's base price is worth so many minutes, or km, at its own plan's rate.
_MOST_PREPAID = 120
_MAX_PERIODS = 1_000
_ZERO = Decimal(0)


def _check(*amounts: Decimal | None) -> None:
    if not all(one is None or (one.is_finite() and 0 <= one <= 10**12) for one in amounts):
        raise ValueError("a number is negative or too large")


class _Segment(msgspec.Struct):
    start: Decimal
    rate: Decimal
    interval: Decimal
    end: Decimal | None = None

    def __post_init__(self) -> None:
        _check(self.start, self.rate.copy_abs(), self.interval, self.end)

    def charge(self, used: Decimal) -> Decimal:
        """Each interval that has begun is charged. An interval of 0 is charged once.

        `start` is inclusive and `end` exclusive, and so are a ride's: one of 10 km is over where
        a segment from 10 begins. The specification's example calls those 10 km included.
        """
        inside = (used if self.end is None else min(used, self.end)) - self.start
        if inside <= 0:
            return _ZERO
        return self.rate * (math.ceil(inside / self.interval) if self.interval else 1)


class _Cap(msgspec.Struct):
    duration: Decimal
    price: Decimal

    def __post_init__(self) -> None:
        _check(self.duration, self.price)


class _Text(msgspec.Struct):
    text: str


class _Plan(msgspec.Struct):
    plan_id: str | int
    name: str | list[_Text]
    currency: str
    price: Decimal
    is_taxable: bool
    per_km_pricing: list[_Segment] | None = None
    per_min_pricing: list[_Segment] | None = None
    fare_capping: _Cap | None = None
    description: Any = None

    def __post_init__(self) -> None:
        _check(self.price)
        self.description = str(self.description)  # Only searched, so any shape will do.

    @property
    def names(self) -> list[str]:
        return (
            [self.name] if isinstance(self.name, str) else [one.text for one in self.name] or [""]
        )

    @property
    def doubt(self) -> str:
        """What points to a pass, apart from the name."""
        segments = [*(self.per_min_pricing or ()), *(self.per_km_pricing or ())]
        if not segments:
            return "it has no rates"
        if self.price and tells_of_recurring_price(self.description):
            return "its description has a price by the month or year"
        charged = [one for one in segments if one.rate > 0]
        dearest = max((one.rate / max(one.interval, 1) for one in charged), default=_ZERO)
        if all(one.start for one in charged) and self.price > _MOST_PREPAID * dearest:
            return "its price is far above its rates"
        return ""

    def for_time(self, minutes: Decimal) -> Decimal:
        return sum((segment.charge(minutes) for segment in self.per_min_pricing or ()), _ZERO)

    def for_distance(self, km: Decimal | None) -> Decimal:
        return sum((segment.charge(km or _ZERO) for segment in self.per_km_pricing or ()), _ZERO)


class _Plans(msgspec.Struct):
    plans: list[_Plan]


class _Feed(msgspec.Struct):
    data: _Plans


class Gbfs:
    def __init__(
        self, content: str | bytes, source: str, passes: Passes, currency: str | None
    ) -> None:
        try:
            document = json.loads(content, parse_float=Decimal)
            plans = msgspec.convert(document, _Feed, strict=False).data.plans
            data = document["data"]
            unknown = [
                set(_unknown_in_plan(*pair)) for pair in zip(plans, data["plans"], strict=True)
            ]
            self._unknown_to_all = set(_unknown_fields("data", data, _Plans))
        except UnicodeError:
            raise InputError(undecoded(source, None)) from None
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(f"{source} is no GBFS system_pricing_plans file: {error}") from None
        self._plans = {str(plan.plan_id): plan for plan in plans}
        if len(self._plans) != len(plans):
            raise InputError(f"{source} has two plans with one plan_id")
        self.currency = only_currency({plan.currency for plan in plans}, currency, source)
        self._unknown = dict(zip(self._plans, unknown, strict=True))
        self.unknown_fields = self._unknown_to_all.union(*unknown)
        self._classes = {
            plan_id: passes.classify(plan_id, " / ".join(plan.names), plan.doubt)
            for plan_id, plan in self._plans.items()
        }
        self.classes = list(self._classes.values())
        self.notes = [f"Read {source} as GBFS pricing plans."]

    def catalogue(self) -> dict[str, dict[str, str]]:
        return {"plans": {plan_id: plan.names[0] for plan_id, plan in self._plans.items()}}

    def price(self, legs: Sequence[Leg], ignored: Collection[str] = ()) -> Fare:
        """Each leg pays its own base price. Legs on one plan share its cap."""
        total, tax_to_add = _ZERO, False
        planned = sorted(
            ((self._plan(leg, ignored), leg) for leg in legs), key=lambda pair: str(pair[0].plan_id)
        )
        for plan, pairs in groupby(planned, key=lambda pair: pair[0]):
            own = [leg for _, leg in pairs]
            fare = sum(
                plan.price + plan.for_time(leg.minutes or _ZERO) + plan.for_distance(leg.km)
                for leg in own
            )
            if plan.fare_capping and fare > plan.fare_capping.price:
                fare = _capped(plan, plan.fare_capping, own)
            total, tax_to_add = total + max(fare, _ZERO), tax_to_add or plan.is_taxable
        return Fare(total, tax_to_add)

    def _plan(self, leg: Leg, ignored: Collection[str]) -> _Plan:
        if leg.plan is None and len(self._plans) > 1:
            why = "this provider lists no vehicle types" if leg.vehicle_type else ""
            raise needs("plan", why)
        plan = next(iter(self._plans.values())) if leg.plan is None else self._plans.get(leg.plan)
        if plan is None:
            raise FareError("unknown-plan", f"there is no plan {leg.plan}")
        if (classed := self._classes[str(plan.plan_id)]).kind != "ride":
            raise classed.refusal()
        refuse_unknown(self._unknown[classed.id] | self._unknown_to_all, ignored)
        if plan.currency.upper() != self.currency:
            raise FareError("currency", f"plan {plan.plan_id} is in {plan.currency}")
        if plan.per_min_pricing and leg.minutes is None:
            raise needs("minutes")
        if plan.per_km_pricing and leg.km is None:
            raise needs("km")
        return plan


def _unknown_in_plan(plan: _Plan, fields: dict[str, Any]) -> Iterator[str]:
    yield from _unknown_fields("plans", fields, _Plan)
    if plan.fare_capping:
        yield from _unknown_fields("fare_capping", fields["fare_capping"], _Cap)
    for rates in ("per_min_pricing", "per_km_pricing"):
        for segment in fields[rates] if getattr(plan, rates) else ():
            yield from _unknown_fields(rates, segment, _Segment)


def _unknown_fields(
    place: str, fields: dict[str, Any], known: type[msgspec.Struct]
) -> Iterator[str]:
    """Those that may bear on a price: they are named for money, or hold a number."""
    for name, value in fields.items():
        if name in known.__struct_fields__ or name in _NOT_NEEDED:
            continue
        is_empty = not value and value is not False
        if is_empty or is_descriptive(name) or _ID.search(name):
            continue
        if _MONEY.search(name) or re.search("[1-9]", str(value)):
            yield f"{place}.{name}"


def _capped(plan: _Plan, cap: _Cap, legs: list[Leg]) -> Decimal:
    """The cap holds in each period from the first departure. A leg's kilometres may fall in its
    first period or its last, so the fare is known only if that makes no difference."""
    if not cap.duration:
        return cap.price
    fares = set()
    for side in (0, -1):
        charges = defaultdict[int, Decimal](Decimal)
        for start, minutes, leg in _timeline(legs):
            first = math.floor(start / cap.duration)
            periods = range(first, max(first + 1, math.ceil((start + minutes) / cap.duration)))
            if len(periods) > _MAX_PERIODS:
                raise FareError("ambiguous", "the leg spans too many of the cap's periods")
            charges[first] += plan.price
            charges[periods[side]] += plan.for_distance(leg.km)
            for period in periods:
                before, after = (
                    min(max(edge * cap.duration - start, _ZERO), minutes)
                    for edge in (period, period + 1)
                )
                charges[period] += plan.for_time(after) - plan.for_time(before)
        fares.add(sum((min(charge, cap.price) for charge in charges.values()), _ZERO))
    if len(fares) > 1:
        raise FareError(
            "ambiguous", "the fare depends on which of the cap's periods the km fall in"
        )
    return fares.pop()


def _timeline(legs: list[Leg]) -> Iterator[tuple[Decimal, Decimal, Leg]]:
    """Each leg's start and length in minutes. One with no `depart` follows the last at once."""
    start, origin = _ZERO, legs[0].departure
    for leg in legs:
        if leg.minutes is None:
            raise needs("minutes", "the plan's cap is for a time")
        if origin and (departure := leg.departure):
            if (origin.tzinfo is None) != (departure.tzinfo is None):
                raise FareError("invalid-leg", "give every depart with its offset, or none")
            start = Decimal(int((departure - origin).total_seconds())) / 60
        yield start, leg.minutes, leg
        start += leg.minutes
