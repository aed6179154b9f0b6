"""Fares v1: the cheapest tickets that cover the legs, by zones, routes and transfers."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from veilway_edge.fares import Classed, Fare, FareError, Leg, needs, only_currency
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.network import Network, Ride
from veilway_edge.gtfs.patterns import read_patterns
from veilway_edge.gtfs.platforms import Platforms, limit_combinations, platforms_disagree
from veilway_edge.unknown import refuse_unknown

_MAX_WAYS = 500
_NO_FARE = Decimal("Infinity")


@dataclass(eq=False)
class _Ticket:
    price: Decimal
    currency: str
    agency: str
    transfers: int | None
    seconds: int | None
    contains: set[str] = field(default_factory=set)


class _Way(NamedTuple):
    """All that tickets can tell of the route that a ride takes."""

    route: str
    """Empty if no rule names it."""
    agency: str
    zones: frozenset[str] | None
    """Those passed, if a ticket depends on them and they are known."""


class _Bounds(NamedTuple):
    """A price's least and greatest, over the platforms that stations stand for."""

    least: Decimal
    most: Decimal


_Ends = tuple[list[str], list[str]]
"""The zones that a ride may start in, and those that it may end in."""


class FaresV1:
    def __init__(self, feed: Feed, currency: str | None) -> None:
        self._network = Network(feed)
        tickets: dict[str, _Ticket] = {}
        for row in feed.rows("fare_attributes", "fare_id", "price", "currency_type"):
            if (price := row.money("price")) < 0:
                raise row.fault("price", "is negative")
            tickets[row["fare_id"]] = _Ticket(
                price,
                row["currency_type"].upper(),
                row["agency_id"],
                row.count("transfers"),
                row.count("transfer_duration"),
            )
        self.currency = only_currency(
            {one.currency for one in tickets.values()}, currency, feed.source
        )
        # By origin and destination zone, each ticket's routes. An empty one stands for any.
        self._rules = defaultdict[tuple[str, str], dict[_Ticket, set[str]]](dict)
        unruled = dict(tickets)
        for row in feed.rows("fare_rules", "fare_id"):
            if (ticket := tickets.get(row["fare_id"])) is None:
                raise row.fault("fare_id", "is not in fare_attributes.txt")
            unruled.pop(row["fare_id"], None)
            self._rules[row["origin_id"], row["destination_id"]].setdefault(ticket, set()).add(
                row["route_id"]
            )
            ticket.contains.update(filter(None, [row["contains_id"]]))
        self._rules["", ""] |= {ticket: {""} for ticket in unruled.values()}

        self._ruled_routes = {
            route for rules in self._rules.values() for routes in rules.values() for route in routes
        } - {""}
        self._needs_zones = any(one.contains for one in tickets.values())
        agencies = {route.agency for route in self._network.routes.values()}
        needs_agency = any(
            not self._sells_for(seller, agency)
            for seller in {one.agency for one in tickets.values()}
            for agency in agencies
        )
        self._needs_routes = bool(self._ruled_routes) or self._needs_zones or needs_agency
        self._platforms = Platforms(self._network, lambda stop: stop.zone)
        needs_patterns = self._needs_routes or self._platforms.differ
        self._patterns = read_patterns(feed) if needs_patterns else {}
        self._platforms.narrow_to(self._patterns)
        self.classes: list[Classed] = []  # Each fare is for one journey.
        self.notes: list[str] = []
        self.unknown_fields = feed.unknown_columns

    def catalogue(self) -> dict[str, dict[str, str]]:
        return self._network.catalogue()

    def price(self, legs: Sequence[Leg], ignored: Collection[str] = ()) -> Fare:
        refuse_unknown(self.unknown_fields, ignored)
        rides = [self._network.ride(leg) for leg in legs]
        ways = [self._ways(ride) for ride in rides]
        if (count := prod(map(len, ways))) > _MAX_WAYS:
            raise needs("route", "too many routes could serve these legs")
        ends = [self._platforms.ends(ride) for ride in rides]
        origins, destinations = (max(map(len, side)) for side in zip(*ends, strict=True))
        limit_combinations(count * origins * destinations)
        fares = {self._cheapest(rides, ends, chosen) for chosen in product(*ways)}
        if len(fares) > 1:
            raise needs("route", "the fare depends on it")
        least, most = fares.pop()
        if least != most:
            raise platforms_disagree(rides)
        if least == _NO_FARE:
            trip = " and ".join(f"{ride.origin.id} to {ride.destination.id}" for ride in rides)
            raise FareError("no-rule", f"no fare covers {trip}")
        return Fare(least)

    def _ways(self, ride: Ride) -> set[_Way]:
        """For each route that the ride may take."""
        if not self._needs_routes:
            return {_Way("", "", None)}
        stops, found = self._network.stops, set[_Way]()
        for route in self._patterns if ride.leg.route is None else [ride.leg.route]:
            for pattern in self._patterns.get(route, ()):
                stations = [stops[stop].station if stop in stops else "" for stop in pattern]
                if ride.origin.station in stations:
                    start = stations.index(ride.origin.station)
                    if ride.destination.station in stations[start + 1 :]:
                        end = stations.index(ride.destination.station, start + 1)
                        passed = (stops[stop] for stop in pattern[start : end + 1] if stop in stops)
                        found.add(self._way(route, frozenset(stop.zone for stop in passed) - {""}))
        routes = self._network.routes if ride.leg.route is None else [ride.leg.route]
        return found or {self._way(route, None) for route in routes or [""]}

    def _way(self, route: str, zones: frozenset[str] | None) -> _Way:
        routes = self._network.routes
        return _Way(
            route if route in self._ruled_routes else "",
            routes[route].agency if route in routes else "",
            zones if self._needs_zones else None,
        )

    def _cheapest(self, rides: list[Ride], ends: list[_Ends], ways: Sequence[_Way]) -> _Bounds:
        """Over every way to split the rides among tickets."""
        best = [_Bounds(Decimal(0), Decimal(0))]
        for end in range(1, len(rides) + 1):
            splits = [
                (before, self._one_ticket(rides[start:end], ends[start:end], ways[start:end]))
                for start, before in enumerate(best)
                if before.least != _NO_FARE
            ]
            least = min(before.least + last.least for before, last in splits)
            most = min(before.most + last.most for before, last in splits)
            best.append(_Bounds(least, most))
        return best[-1]

    def _one_ticket(self, rides: list[Ride], ends: list[_Ends], ways: Sequence[_Way]) -> _Bounds:
        """The price of the cheapest ticket that covers all of these rides."""
        (origins, _), (_, destinations) = ends[0], ends[-1]
        pairs = set[tuple[str, str]]()
        for is_journey in _may_be_journey(rides, ends):
            pairs.update(product(origins, destinations) if is_journey else [("", "")])
        prices = []
        for origin, destination in pairs:
            allowed = defaultdict[_Ticket, set[str]](set)
            for pair in product({"", origin}, {"", destination}):
                for ticket, routes in self._rules.get(pair, {}).items():
                    allowed[ticket] |= routes
            suitable = (
                ticket.price
                for ticket, routes in allowed.items()
                if ticket.currency == self.currency
                and self._covers(ticket, routes, ways)
                and _transfers(ticket, rides)
            )
            prices.append(min(suitable, default=_NO_FARE))
        return _Bounds(min(prices), max(prices))

    def _covers(self, ticket: _Ticket, routes: set[str], ways: Sequence[_Way]) -> bool:
        if self._needs_routes and not all(
            routes & {"", way.route} and self._sells_for(ticket.agency, way.agency) for way in ways
        ):
            return False
        passed = [way.zones for way in ways if way.zones is not None]
        if ticket.contains and len(passed) < len(ways):
            raise FareError(
                "no-rule", "the fare depends on the zones passed, and no trip joins these stops"
            )
        return not ticket.contains or ticket.contains == set[str]().union(*passed)

    def _sells_for(self, seller: str, agency: str) -> bool:
        """Whether a fare of `seller` holds on a route of `agency`. Either may be unnamed."""
        return seller in ("", agency) or not (agency or self._network.has_several_agencies)


def _may_be_journey(rides: list[Ride], ends: list[_Ends]) -> set[bool]:
    """A fare between zones covers one journey: no gap in it, and no way back to its start. Both
    answers are given if it depends on the platforms."""
    if len(rides) > 1 and rides[0].origin.station == rides[-1].destination.station:
        return {False}
    answers = {True}
    for (before, (_, left)), (after, (entered, _)) in pairwise(zip(rides, ends, strict=True)):
        if before.destination.station != after.origin.station:
            if set(left).isdisjoint(entered):
                return {False}
            if len({*left, *entered}) > 1:
                answers.add(False)
    return answers


def _transfers(ticket: _Ticket, rides: list[Ride]) -> bool:
    if ticket.transfers is not None and len(rides) - 1 > ticket.transfers:
        return False
    if ticket.seconds is None or len(rides) == 1:
        return True
    if not (rides[0].leg.depart and rides[-1].leg.depart):
        raise needs("depart", "transfers are good for a limited time")
    return (rides[-1].departure - rides[0].departure).total_seconds() <= ticket.seconds
