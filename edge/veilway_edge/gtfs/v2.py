"""Fares v2: what consecutive legs cost, with the joins and transfers between them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from veilway_edge.fares import Fare, FareError, Leg, Passes, needs
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.leg_rules import LegRule, LegRules
from veilway_edge.gtfs.network import Network, Ride, Stop
from veilway_edge.gtfs.patterns import read_patterns
from veilway_edge.gtfs.platforms import Platforms, limit_combinations, platforms_disagree
from veilway_edge.gtfs.products import Products
from veilway_edge.gtfs.transfers import Ticket, Transfer, Transfers
from veilway_edge.unknown import refuse_unknown

_BETWEEN_LEGS = ("fare_transfer_rules.", "fare_leg_join_rules.")
_NO_FARE = ("no-rule", "expired", "pass")


class _Place(NamedTuple):
    areas: frozenset[str]
    join_stops: frozenset[str]
    """Those of the stop's id and its station's that a join rule names."""


class _Purchase(NamedTuple):
    price: Decimal
    tickets: frozenset[Ticket]
    """All that are to be had at that price."""

    @property
    def groups(self) -> frozenset[str]:
        return frozenset(ticket.group for ticket in self.tickets) - {""}


class _Progress(NamedTuple):
    """All that the legs so far mean for the next one."""

    total: Decimal = Decimal(0)
    held: frozenset[Ticket] = frozenset()
    opening_price: Decimal = Decimal(0)
    """The last leg's price, if no transfer led to it."""
    streak: int = 0
    """The transfers in a row that one group's rule would count."""
    streak_groups: frozenset[str] = frozenset()
    """The groups of the leg that they began from."""


_Matches = frozenset[frozenset[LegRule]]
"""For a leg between two platforms, the rules that each of its possible networks has."""


class FaresV2:
    def __init__(self, feed: Feed, passes: Passes, currency: str | None) -> None:
        self._network, self._products = Network(feed), Products(feed, passes, currency)
        self._rules, self._transfers = LegRules(feed), Transfers(feed)
        # By the stops between two legs, the pairs of networks whose legs count as one.
        self._joins = defaultdict[tuple[str, str], set[tuple[str, str]]](set)
        for row in feed.rows("fare_leg_join_rules", "from_network_id", "to_network_id"):
            networks = row["from_network_id"], row["to_network_id"]
            self._joins[row["from_stop_id"], row["to_stop_id"]].add(networks)
        self._platforms = self._read_platforms(feed)
        feed.inspect("areas", "area_id")
        feed.inspect("networks", "network_id")
        self.currency, self.classes = self._products.currency, self._products.classes
        self.notes: list[str] = []
        self.unknown_fields = feed.unknown_columns

    def _read_platforms(self, feed: Feed) -> Platforms[_Place]:
        areas = defaultdict[str, set[str]](set)
        for row in feed.rows("stop_areas", "area_id", "stop_id"):
            areas[row["stop_id"]].add(row["area_id"])
        ruled = {stop: frozenset(own & self._rules.areas) for stop, own in areas.items()}
        join_stops = {stop for stops in self._joins for stop in stops}

        def place_of(stop: Stop) -> _Place:
            own = ruled.get(stop.id, ruled.get(stop.station, frozenset()))
            return _Place(own, frozenset({stop.id, stop.station} & join_stops))

        platforms = Platforms(self._network, place_of)
        if platforms.differ:
            platforms.narrow_to(read_patterns(feed))
        return platforms

    def catalogue(self) -> dict[str, dict[str, str]]:
        products = self._products
        return {
            **self._network.catalogue(),
            "rider_categories": products.categories,
            "fare_media": products.media,
        }

    def price(self, legs: Sequence[Leg], ignored: Collection[str] = ()) -> Fare:
        unknown = self.unknown_fields
        if len(legs) == 1:
            unknown = {column for column in unknown if not column.startswith(_BETWEEN_LEGS)}
        refuse_unknown(unknown, ignored)
        rides = [self._network.ride(leg) for leg in legs]
        fare_legs = [[rides[0]]]
        for ride in rides[1:]:
            if self._are_joined(fare_legs[-1][-1], ride):
                fare_legs[-1].append(ride)
            else:
                fare_legs.append([ride])

        # Every choice of platforms and networks is followed. Choices that come to the same
        # progress merge, so that their number does not multiply from leg to leg.
        reached, route_may_matter, some_have_no_fare = {_Progress()}, False, False
        for count, fare_leg in enumerate(fare_legs, 1):
            choices = self._matches(fare_leg)
            route_may_matter |= any(len(matches) > 1 for matches in choices)
            limit_combinations(len(reached) * sum(map(len, choices)))
            following, refusals = set[_Progress](), list[FareError]()
            for before, matches in product(sorted(reached, key=_total), choices):
                try:
                    following |= self._follow(before, matches, fare_legs[:count])
                except FareError as error:
                    if error.code not in _NO_FARE:
                        raise
                    refusals.append(error)
            if not following:
                raise refusals[0]
            some_have_no_fare |= bool(refusals)
            reached = following
        totals = set(map(_total, reached))
        if len(totals) > 1 or some_have_no_fare:
            if route_may_matter:
                raise needs("route", "the fare depends on it")
            raise platforms_disagree(rides)
        return Fare(totals.pop())

    def _networks(self, ride: Ride) -> set[str]:
        routes = self._network.routes
        return (
            {routes[ride.leg.route].network}
            if ride.leg.route
            else {one.network for one in routes.values()} or {""}
        )

    def _are_joined(self, before: Ride, after: Ride) -> bool:
        if not self._joins:
            return False
        (_, ends), (starts, _) = self._platforms.ends(before), self._platforms.ends(after)
        limit_combinations(len(ends) * len(starts))
        anywhere = [("", "")] if before.destination.station == after.origin.station else []
        from_networks, to_networks = self._networks(before), self._networks(after)
        verdicts = set()
        for end, start in product(ends, starts):
            joined = {
                networks
                for stops in (*product(end.join_stops, start.join_stops), *anywhere)
                for networks in self._joins.get(stops, ())
                if networks[0] in from_networks and networks[1] in to_networks
            }
            if 0 < len(joined) < len(from_networks) * len(to_networks):
                raise needs("route", "some routes' legs count as one")
            verdicts.add(bool(joined))
        if len(verdicts) > 1:
            raise platforms_disagree([before, after])
        return verdicts.pop()

    def _matches(self, rides: list[Ride]) -> list[_Matches]:
        """For each pair of platforms that the rules tell apart."""
        (starts, _), (_, ends) = self._platforms.ends(rides[0]), self._platforms.ends(rides[-1])
        networks = set.intersection(*map(self._networks, rides)) or {""}
        if len(starts) > 1 or len(ends) > 1:
            limit_combinations(len(starts) * len(ends) * len(networks))
        choices = dict.fromkeys(
            frozenset(
                frozenset(rules)
                for network in networks
                if (rules := self._rules.by_place(network, start.areas, end.areas))
            )
            for start, end in product(starts, ends)
        )
        return list(choices)

    def _follow(
        self, before: _Progress, matches: _Matches, legs: list[list[Ride]]
    ) -> set[_Progress]:
        """The progress after the last of `legs`, on each network that has a fare for it."""
        first, last = legs[-1][0], legs[-1][-1]
        following = set()
        for rules in matches:
            usable = (rule for rule in rules if before.held or not rule.transfer_only)
            current = [rule for rule in usable if self._rules.is_current(rule, first, last)]
            if way := self._cheapest(before, current, legs):
                # Tickets that give no transfer would only keep equal progress apart.
                held = frozenset(filter(self._transfers.can_start_from, way.held))
                following.add(way._replace(held=held) if held else _Progress(way.total))
        if following:
            return following
        if not all(rule.transfer_only for rules in matches for rule in rules):
            raise self._rules.out_of_time(first)
        unless = ", except after a transfer" if matches else ""
        trip = f"{first.origin.id} to {last.destination.id}"
        raise FareError("no-rule", f"no fare covers {trip}{unless}")

    def _cheapest(
        self, before: _Progress, rules: list[LegRule], legs: list[list[Ride]]
    ) -> _Progress | None:
        """The cheapest way to ride the last of `legs` under these rules, if there is one."""
        leg = legs[-1][0].leg
        # A `transfer_only` rule counts, also for its priority, only if a transfer leads to it.
        ways = [
            (rule.priority, way)
            for rule in rules
            if rule.transfer_only
            and (purchase := self._buy_if_possible([rule], leg))
            and (way := self._transfer(before, purchase, legs))
        ]
        ordinary = [rule for rule in rules if not rule.transfer_only]
        highest = max([rule.priority for rule in ordinary] + [at for at, _ in ways], default=0)
        best = [way for priority, way in ways if priority == highest]
        if ordinary := [rule for rule in ordinary if rule.priority == highest]:
            purchase = self._buy_if_possible(ordinary, leg) if best else self._buy(ordinary, leg)
            if purchase:
                alone = _Progress(before.total + purchase.price, purchase.tickets, purchase.price)
                best.append(self._transfer(before, purchase, legs) or alone)
        if not best:
            return None
        # Of equally cheap ways the rider can take any, and so holds the tickets of them all.
        least = min(best, key=lambda way: (way.total, -way.streak, sorted(way.held)))
        tied = (way for way in best if (way.total, way.streak) == (least.total, least.streak))
        return least._replace(held=frozenset(one for way in tied for one in way.held))

    def _buy(self, rules: list[LegRule], leg: Leg) -> _Purchase:
        bought = self._products.cheapest({rule.product for rule in rules}, leg)
        tickets = frozenset(
            Ticket(rule.group, rule.product, medium)
            for rule in rules
            for medium in bought.media.get(rule.product, ())
        )
        return _Purchase(bought.amount, tickets)

    def _buy_if_possible(self, rules: list[LegRule], leg: Leg) -> _Purchase | None:
        try:
            return self._buy(rules, leg)
        except FareError as error:
            if error.code in _NO_FARE:
                return None
            raise

    def _transfer(
        self, before: _Progress, purchase: _Purchase, legs: list[list[Ride]]
    ) -> _Progress | None:
        """The progress after a transfer to the last of `legs`, if this rider has one."""
        # A rule within one group counts its transfers, and its time, from their first leg.
        groups = frozenset(ticket.group for ticket in before.held)
        is_again = bool(groups & purchase.groups & before.streak_groups)
        streak = before.streak + 1 if is_again else 1
        offers = [
            ((transfer.most, cost), ticket.product)
            for transfer, ticket in self._transfers.between(before.held, purchase.tickets)
            if transfer.most >= streak
            and transfer.is_in_time(legs[-1 - streak], legs[-1])
            and (cost := self._cost(transfer, before, purchase, legs[-1][0].leg)) is not None
        ]
        if not offers:
            return None
        # The rule with the smallest count that still applies is the one that holds.
        most, added = min(terms for terms, _ in offers)
        products = {bought for terms, bought in offers if terms == (most, added)}
        return _Progress(
            total=before.total + added,
            held=frozenset(ticket for ticket in purchase.tickets if ticket.product in products),
            streak=streak,
            streak_groups=before.streak_groups if is_again else groups,
        )

    def _cost(
        self, transfer: Transfer, before: _Progress, purchase: _Purchase, leg: Leg
    ) -> Decimal | None:
        """What the transfer adds, if this rider can buy it."""
        fee = Decimal(0)
        if transfer.product:
            try:
                fee = self._products.cheapest([transfer.product], leg).amount
            except FareError as error:
                if error.code in _NO_FARE:
                    return None
                raise
        if transfer.kind == 2:
            return fee - before.opening_price
        return fee + purchase.price if transfer.kind == 1 else fee


def _total(progress: _Progress) -> Decimal:
    return max(progress.total, Decimal(0))
