"""Fares v1: the cheapest tickets that cover the legs, by zones, routes and transfers."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby, pairwise

from veilway_edge.fares import Fare, FareError, Leg, needs, only_currency
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.network import Network, Ride

_MAX_STOP_TIMES = 12_000_000


@dataclass(eq=False)
class _Ticket:
    price: Decimal
    currency: str
    agency: str
    transfers: int | None
    seconds: int | None
    contains: set[str] = field(default_factory=set)


class FaresV1:
    def __init__(self, feed: Feed, currency: str | None) -> None:
        self._network = Network(feed)
        tickets = {
            row["fare_id"]: _Ticket(
                row.money("price"),
                row["currency_type"].upper(),
                row["agency_id"],
                row.count("transfers"),
                row.count("transfer_duration"),
            )
            for row in feed.rows("fare_attributes", "fare_id", "price", "currency_type")
        }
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

        has_routes = any(
            routes - {""} for rules in self._rules.values() for routes in rules.values()
        )
        has_agencies = len({one.agency for one in tickets.values()} - {""}) > 1
        self._needs_routes = (
            has_routes or has_agencies or any(one.contains for one in tickets.values())
        )
        self._patterns = _patterns(feed) if self._needs_routes else {}

    def catalogue(self) -> dict[str, dict[str, str]]:
        return self._network.catalogue()

    def price(self, legs: Sequence[Leg]) -> Fare:
        rides = [self._network.ride(leg) for leg in legs]
        ways = [self._ways(ride) for ride in rides]
        combinations: list[list[_Way]] = [[]]
        for choices in ways:
            combinations = [[*chosen, way] for chosen in combinations for way in choices]
            if len(combinations) > 500:
                raise needs("route", "too many routes could serve these legs")
        fares = {self._cheapest(rides, chosen) for chosen in combinations}
        if len(fares) > 1:
            raise needs("route", "the fare depends on it")
        if (fare := fares.pop()) is None:
            trip = " and ".join(f"{ride.origin.id} to {ride.destination.id}" for ride in rides)
            raise FareError("no-rule", f"no fare covers {trip}")
        return Fare(fare)

    def _ways(self, ride: Ride) -> list["_Way"]:
        """Each route that the ride may take, with the zones that it passes if they are known."""
        if not self._needs_routes:
            return [("", None)]
        stops, found = self._network.stops, set[_Way]()
        for route in self._patterns if ride.leg.route is None else [ride.leg.route]:
            for pattern in self._patterns.get(route, ()):
                stations = [stops[stop].station if stop in stops else "" for stop in pattern]
                if ride.origin.station in stations:
                    start = stations.index(ride.origin.station)
                    if ride.destination.station in stations[start + 1 :]:
                        passed = pattern[
                            start : stations.index(ride.destination.station, start + 1) + 1
                        ]
                        found.add(
                            (
                                route,
                                frozenset(stops[stop].zone for stop in passed if stop in stops)
                                - {""},
                            )
                        )
        routes = self._network.routes if ride.leg.route is None else [ride.leg.route]
        return list(found) or [(route, None) for route in routes or [""]]

    def _cheapest(self, rides: list[Ride], ways: list["_Way"]) -> Decimal | None:
        """Over every way to split the rides among tickets."""
        best = {0: Decimal(0)}
        for end in range(1, len(rides) + 1):
            totals = [
                best[start] + ticket.price
                for start in best
                for ticket in self._tickets(rides[start:end], ways[start:end])
            ]
            if totals:
                best[end] = min(totals)
        return best.get(len(rides))

    def _tickets(self, rides: list[Ride], ways: list["_Way"]) -> list[_Ticket]:
        first, last = rides[0], rides[-1]
        # A fare between zones covers one journey: no gap in it, and no way back to its start.
        is_journey = len(rides) == 1 or (
            all(one.destination.zone == next_one.origin.zone for one, next_one in pairwise(rides))
            and first.origin.station != last.destination.station
        )
        origins, destinations = (
            {"", stop.zone if is_journey else ""} for stop in (first.origin, last.destination)
        )
        allowed = defaultdict[_Ticket, set[str]](set)
        for pair in ((origin, destination) for origin in origins for destination in destinations):
            for ticket, routes in self._rules.get(pair, {}).items():
                allowed[ticket] |= routes
        return [
            ticket
            for ticket, routes in allowed.items()
            if ticket.currency == self.currency
            and self._covers(ticket, routes, ways)
            and _transfers(ticket, rides)
        ]

    def _covers(self, ticket: _Ticket, routes: set[str], ways: list["_Way"]) -> bool:
        for route, _ in ways:
            agency = self._network.routes[route].agency if route in self._network.routes else ""
            if not routes & {"", route} or (agency and ticket.agency not in ("", agency)):
                return False
        passed = [zones for _, zones in ways if zones is not None]
        if ticket.contains and len(passed) < len(ways):
            raise FareError(
                "no-rule", "the fare depends on the zones passed, and no trip joins these stops"
            )
        return not ticket.contains or ticket.contains == set[str]().union(*passed)


_Way = tuple[str, frozenset[str] | None]


def _transfers(ticket: _Ticket, rides: list[Ride]) -> bool:
    if ticket.transfers is not None and len(rides) - 1 > ticket.transfers:
        return False
    if ticket.seconds is None or len(rides) == 1:
        return True
    if not (rides[0].leg.depart and rides[-1].leg.depart):
        raise needs("depart", "transfers are good for a limited time")
    return (rides[-1].departure - rides[0].departure).total_seconds() <= ticket.seconds


def _patterns(feed: Feed) -> dict[str, set[tuple[str, ...]]]:
    """Each route's distinct sequences of stops. A trip's rows are together in nearly every feed,
    and only the distinct runs of them are kept."""
    routes = {
        row["trip_id"]: sys.intern(row["route_id"])
        for row in feed.rows("trips", "trip_id", "route_id")
    }
    distinct: dict[tuple[tuple[int, str], ...], tuple[tuple[int, str], ...]] = {}
    runs = defaultdict(list)
    rows = feed.rows("stop_times", "trip_id", "stop_sequence", limit=_MAX_STOP_TIMES)
    for trip, calls in groupby(rows, key=lambda row: row["trip_id"]):
        run = tuple((row.count("stop_sequence") or 0, sys.intern(row["stop_id"])) for row in calls)
        runs[trip].append(distinct.setdefault(run, run))
    patterns = defaultdict(set)
    for trip in runs.keys() & routes.keys():
        patterns[routes[trip]].add(
            tuple(stop for _, stop in sorted(call for run in runs[trip] for call in run))
        )
    return patterns
