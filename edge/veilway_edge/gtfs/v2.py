"""Fares v2: leg rules, with the joins and transfers between consecutive legs."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise, product
from typing import NamedTuple

from veilway_edge.fares import Fare, FareError, Leg, Passes, needs
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.network import Network, Ride, Stop
from veilway_edge.gtfs.products import Products
from veilway_edge.gtfs.timeframes import Timeframes

_MATCHED = ("network_id", "from_area_id", "to_area_id")


class _Rule(NamedTuple):
    group: str
    from_timeframe: str
    to_timeframe: str
    product: str
    priority: int


class _Transfer(NamedTuple):
    most: int
    seconds: int | None
    span: int
    kind: int
    product: str


class _FareLeg(NamedTuple):
    first: Ride
    last: Ride
    groups: set[str]
    price: Decimal


class FaresV2:
    def __init__(self, feed: Feed, passes: Passes, currency: str | None) -> None:
        self._network, self._timeframes = Network(feed), Timeframes(feed)
        self._products = Products(feed, passes, currency)
        self.currency = self._products.currency
        self._areas = defaultdict[str, set[str]](set)
        for row in feed.rows("stop_areas", "area_id", "stop_id"):
            self._areas[row["stop_id"]].add(row["area_id"])

        self._rules, self._has_priorities = defaultdict[tuple[str, ...], list[_Rule]](list), False
        for row in feed.rows("fare_leg_rules", "fare_product_id"):
            self._has_priorities = "rule_priority" in row
            timeframes = (row["from_timeframe_group_id"], row["to_timeframe_group_id"])
            rule = _Rule(
                row["leg_group_id"],
                *timeframes,
                row["fare_product_id"],
                row.count("rule_priority") or 0,
            )
            self._rules[tuple(row[column] for column in _MATCHED)].append(rule)
        self._listed = [{key[at] for key in self._rules} - {""} for at in range(len(_MATCHED))]

        self._joins = {
            (row["from_network_id"], row["to_network_id"], row["from_stop_id"], row["to_stop_id"])
            for row in feed.rows("fare_leg_join_rules", "from_network_id", "to_network_id")
        }
        self._transfers = defaultdict[tuple[str, str], list[_Transfer]](list)
        for row in feed.rows("fare_transfer_rules", "fare_transfer_type"):
            most, kind = row.count("transfer_count") or -1, row.count("fare_transfer_type") or 0
            limit = (row.count("duration_limit"), row.count("duration_limit_type") or 0)
            transfer = _Transfer(most if most > 0 else 1_000, *limit, kind, row["fare_product_id"])
            self._transfers[row["from_leg_group_id"], row["to_leg_group_id"]].append(transfer)

    def catalogue(self) -> dict[str, dict[str, str]]:
        products = self._products
        return {
            **self._network.catalogue(),
            "rider_categories": products.categories,
            "fare_media": products.media,
        }

    def price(self, legs: Sequence[Leg]) -> Fare:
        joined = list[list[Ride]]()
        for ride in map(self._network.ride, legs):
            if joined and self._are_joined(joined[-1][-1], ride):
                joined[-1].append(ride)
            else:
                joined.append([ride])
        fare_legs = [self._fare_leg(rides) for rides in joined]

        total, start, since, streak = fare_legs[0].price, 0, 0, 0
        for at, (before, leg) in enumerate(pairwise(fare_legs), 1):
            # A rule within one group counts its transfers, and its time, from their first leg.
            is_again = streak > 0 and bool(before.groups & leg.groups & fare_legs[since].groups)
            since, streak = (since, streak + 1) if is_again else (at - 1, 1)
            opening = before if at - 1 == start else None
            offered = [
                (transfer.most, cost)
                for transfer in self._transfer_rules(before, leg, streak)
                if _is_in_time(transfer, fare_legs[since], leg)
                and (cost := self._cost(transfer, opening, leg)) is not None
            ]
            # The rule with the smallest count that still applies is the one that holds.
            total += min(offered)[1] if offered else leg.price
            if not offered:
                start, streak = at, 0
        return Fare(max(total, Decimal(0)))

    def _networks(self, ride: Ride) -> set[str]:
        routes = self._network.routes
        return (
            {routes[ride.leg.route].network}
            if ride.leg.route
            else {one.network for one in routes.values()} or {""}
        )

    def _are_joined(self, before: Ride, after: Ride) -> bool:
        ends, starts = ({stop.id, stop.station} for stop in (before.destination, after.origin))
        stops = [
            *product(ends, starts),
            *([("", "")] if before.destination.station == after.origin.station else []),
        ]
        verdicts = {
            any((*networks, *pair) in self._joins for pair in stops)
            for networks in product(self._networks(before), self._networks(after))
        }
        if len(verdicts) > 1:
            raise needs("route", "some routes' legs count as one")
        return verdicts.pop()

    def _fare_leg(self, rides: list[Ride]) -> _FareLeg:
        """With no route given, every network that has a rule for the leg must agree."""
        first, last = rides[0], rides[-1]
        networks = set.intersection(*map(self._networks, rides)) or {""}
        by_place = [
            rules
            for network in networks
            if (rules := self._by_place(network, first.origin, last.destination))
        ]
        if not by_place:
            raise FareError("no-rule", f"no fare covers {first.origin.id} to {last.destination.id}")
        current = [found for rules in by_place if (found := self._by_time(rules, first, last))]
        if not current:
            day, last_day = (
                first.departure.astimezone(first.origin.time_zone).date(),
                self._timeframes.last_day,
            )
            if last_day and day > last_day:
                raise FareError("expired", f"the fares end on {last_day}: give `depart` up to then")
            raise FareError("no-rule", f"no fare's timeframe holds at that time on {day}")
        prices, groups = set(), set()
        for rules in current:
            bought = self._products.cheapest({rule.product for rule in rules}, first.leg)
            prices.add(bought.amount)
            groups |= {rule.group for rule in rules if rule.product in bought.products}
        if len(prices) > 1:
            raise needs("route", "the fare depends on it")
        return _FareLeg(first, last, groups - {""}, prices.pop())

    def _by_place(self, network: str, origin: Stop, destination: Stop) -> list[_Rule]:
        """With priorities an empty field matches anything, and without them only what no
        rule lists."""
        areas = (
            self._areas.get(stop.id) or self._areas.get(stop.station, set())
            for stop in (origin, destination)
        )
        choices = [
            (own | {""}) if self._has_priorities else (own & listed or {""})
            for own, listed in zip(({network}, *areas), self._listed, strict=True)
        ]
        return [rule for key in product(*choices) for rule in self._rules.get(key, ())]

    def _by_time(self, rules: list[_Rule], first: Ride, last: Ride) -> list[_Rule]:
        def is_current(rule: _Rule) -> bool:
            holds = self._timeframes.holds
            if rule.from_timeframe and not holds(
                rule.from_timeframe, first.departure.astimezone(first.origin.time_zone)
            ):
                return False
            if not rule.to_timeframe:
                return True
            arrival = last.arrival("the fare depends on when it ends")
            return holds(rule.to_timeframe, arrival.astimezone(last.destination.time_zone))

        current = list(filter(is_current, rules))
        highest = max((rule.priority for rule in current), default=0)
        return [rule for rule in current if rule.priority == highest]

    def _transfer_rules(self, before: _FareLeg, after: _FareLeg, streak: int) -> list[_Transfer]:
        sides = (
            (leg.groups & {key[side] for key in self._transfers} or {""}) if leg.groups else set()
            for side, leg in enumerate((before, after))
        )
        return [
            one
            for key in product(*sides)
            for one in self._transfers.get((key[0], key[1]), ())
            if one.most >= streak
        ]

    def _cost(self, transfer: _Transfer, opening: _FareLeg | None, leg: _FareLeg) -> Decimal | None:
        """What the transfer adds, if this rider can buy it.

        `opening` is the leg before, if the journey began with it.
        """
        fee = Decimal(0)
        if transfer.product:
            try:
                fee = self._products.cheapest([transfer.product], leg.first.leg).amount
            except FareError as error:
                if error.code in ("no-rule", "pass"):
                    return None
                raise
        if transfer.kind == 2 and opening:
            return fee - opening.price
        return fee + leg.price if transfer.kind == 1 else fee


def _is_in_time(transfer: _Transfer, since: _FareLeg, leg: _FareLeg) -> bool:
    if transfer.seconds is None:
        return True
    why = "transfers are good for a limited time"
    if not all(ride.leg.depart for ride in (since.first, since.last, leg.first, leg.last)):
        raise needs("depart", why)
    start = since.first.departure if transfer.span in (0, 1) else since.last.arrival(why)
    end = leg.first.departure if transfer.span in (1, 2) else leg.last.arrival(why)
    return (end - start).total_seconds() <= transfer.seconds
