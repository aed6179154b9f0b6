"""A provider's figures for its legs: the published fare or the hook's, its discounts, and CO2."""

import math
import pkgutil
import runpy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import msgspec
from veilway_files import InputError

from veilway_edge.config import Config
from veilway_edge.fares import Fare, FareError, Leg, Tariff, digits, whole
from veilway_edge.vehicles import VehicleTypes

Published = Callable[[Sequence[Leg]], Fare]
Hook = Callable[[Sequence[Leg], Published], Fare]


@dataclass(frozen=True)
class Figures:
    amount: int
    """In the minor unit."""
    tax_to_add: bool
    seconds: int | None
    metres: int | None
    co2_grams: int | None


class Pricer:
    def __init__(
        self, config: Config, folder: Path, tariff: Tariff | None, vehicle_types: VehicleTypes
    ) -> None:
        self._config, self.tariff, self.vehicle_types = config, tariff, vehicle_types
        self._hook = _load_hook(config.hook, folder) if config.hook else None
        plans = list(tariff.catalogue().get("plans", ())) if tariff else []
        self._only_plan = plans[0] if len(plans) == 1 else None
        if tariff is None and not config.currency:
            raise InputError("set `tariff`, or for a node that has none, `currency`")
        self.currency = tariff.currency if tariff else (config.currency or "").upper()
        try:
            self.digits = digits(self.currency)
        except ValueError as error:
            raise InputError(str(error)) from None

    def catalogue(self) -> dict[str, object]:
        lists = self.tariff.catalogue() if self.tariff else {}
        items = {
            kind: [{"id": key[:255], "name": name[:255]} for key, name in lists[kind].items()]
            for kind in lists
        }
        return {**items, "measures": list(self._config.rates)}

    def figures(self, runs: Sequence[Sequence[Leg]]) -> Figures:
        """For the runs of consecutive legs that one itinerary has with this provider."""
        runs = [list(map(self._with_plan, run)) for run in runs]
        fares, legs = list(map(self._group_fare, runs)), [leg for run in runs for leg in run]
        return Figures(
            amount=sum(self._discounted(fare, run) for fare, run in zip(fares, runs, strict=True)),
            tax_to_add=any(fare.tax_to_add for fare in fares),
            seconds=_total([(leg.minutes, 60) for leg in legs]),
            metres=_total([(leg.km, 1_000) for leg in legs]),
            co2_grams=_total(
                [(leg.km and leg.km * self._tickets(leg), self._co2_factor(leg)) for leg in legs]
            ),
        )

    def _with_plan(self, leg: Leg) -> Leg:
        """Seats, discounts and CO2 go by the plan, also where the leg leaves it unsaid."""
        if leg.plan is not None:
            return leg
        if leg.vehicle_type is not None and self.vehicle_types.plans:
            return msgspec.structs.replace(leg, plan=self.vehicle_types.plan_of(leg.vehicle_type))
        return msgspec.structs.replace(leg, plan=self._only_plan)

    def _tickets(self, leg: Leg) -> int:
        """One for each passenger, or where they share a vehicle, for each vehicle."""
        seats = self._config.seats
        return math.ceil(leg.passengers / seats.get(leg.plan or leg.route or "", seats.get("*", 1)))

    def _group_fare(self, run: Sequence[Leg]) -> Fare:
        journeys = _journeys(list(map(self._tickets, run)))
        fares = [(self._fare(run[first:end]), count) for (first, end), count in journeys.items()]
        return Fare(
            sum((fare.amount * count for fare, count in fares), Decimal(0)),
            any(fare.tax_to_add for fare, _ in fares),
        )

    def _fare(self, legs: Sequence[Leg]) -> Fare:
        """One ticket's, rounded to the minor unit."""
        fare = self._hook(legs, self._published) if self._hook else self._published(legs)
        amount = whole(Decimal(str(fare.amount)).scaleb(self.digits))
        if amount < 0:
            raise FareError("out-of-range", "the price is negative")
        return Fare(Decimal(amount).scaleb(-self.digits), fare.tax_to_add)

    def _published(self, legs: Sequence[Leg]) -> Fare:
        if self.tariff is None:
            raise FareError("no-rule", "this provider has no tariff")
        return self.tariff.price(legs, self._config.ignore_fields)

    def _discounted(self, fare: Fare, legs: Sequence[Leg]) -> int:
        """Discounts apply in their order, and the price is rounded after each."""
        unit, codes = 10**self.digits, {leg.code.strip().casefold() for leg in legs if leg.code}
        amount, unused = whole(fare.amount * unit), set(codes)
        for discount in self._config.discounts:
            code = discount.code and discount.code.casefold()
            suits = not discount.only or all(
                {leg.plan, leg.route} & {*discount.only} for leg in legs
            )
            if suits and (not code or code in codes):
                amount = max(
                    0, whole(amount * (1 - discount.percent / 100) - discount.amount * unit)
                )
                unused.discard(code or "")
        if unused and not self._hook:  # A hook may know codes of its own.
            raise FareError("unknown-code", "the discount code is unknown, or is not for this leg")
        return amount

    def _co2_factor(self, leg: Leg) -> float | None:
        co2 = self._config.co2
        return co2.by.get(leg.plan or leg.route or "", co2.grams_per_km)


def _journeys(tickets: list[int]) -> Counter[tuple[int, int]]:
    """How many ride each span of legs, from its first to past its last, given each leg's tickets.
    The nth ticket's holder rides the legs that need n or more, and so keeps any transfers."""
    journeys = Counter[tuple[int, int]]()
    for holder in range(max(tickets)):
        first = 0
        for rides, legs in groupby([count > holder for count in tickets]):
            end = first + len(list(legs))
            if rides:
                journeys[first, end] += 1
            first = end
    return journeys


def _total(terms: list[tuple[Decimal | None, float | None]]) -> int | None:
    """Unknown if any term is."""
    known = [
        amount * Decimal(str(factor))
        for amount, factor in terms
        if amount is not None and factor is not None
    ]
    return whole(sum(known, Decimal(0))) if len(known) == len(terms) else None


def _load_hook(name: str, folder: Path) -> Hook:
    """`file.py:function`, or `module:function`."""
    place, _, function = name.rpartition(":")
    try:
        is_file = place.endswith(".py")
        hook: Hook = (
            runpy.run_path(str(folder / place))[function] if is_file else pkgutil.resolve_name(name)
        )
    except Exception as error:
        raise InputError(f"the hook {name} cannot be loaded: {error!r}") from None
    if not callable(hook):
        raise InputError(f"the hook {name} is not a function")
    return hook
