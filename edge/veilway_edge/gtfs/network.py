"""Stops, routes and local time, which both versions of fares refer to."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from veilway_edge.fares import FareError, Leg, needs
from veilway_edge.gtfs.feed import Feed, Record

_MAX_STOPS = 200_000


@dataclass(frozen=True, slots=True)
class Stop:
    id: str
    name: str
    zone: str
    station: str
    """Its parent's id, or else its own."""
    time_zone: ZoneInfo


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    agency: str
    network: str


@dataclass(frozen=True)
class Ride:
    """A leg whose stops and route exist."""

    leg: Leg
    origin: Stop
    destination: Stop

    @property
    def departure(self) -> datetime:
        """In UTC. The default is now."""
        given = self.leg.departure or datetime.now(UTC)
        return (given if given.tzinfo else given.replace(tzinfo=self.origin.time_zone)).astimezone(
            UTC
        )

    def arrival(self, why: str) -> datetime:
        if self.leg.minutes is None:
            raise needs("minutes", why)
        return self.departure + timedelta(minutes=float(self.leg.minutes))


class Network:
    def __init__(self, feed: Feed) -> None:
        agencies = list(feed.rows("agency", "agency_timezone"))
        usual = _time_zone(agencies[0], "agency_timezone") if agencies else ZoneInfo("UTC")
        networks = {
            row["route_id"]: row["network_id"]
            for row in feed.rows("route_networks", "route_id", "network_id")
        }
        # GTFS lets a feed with one agency leave it out of its routes.
        only_agency = agencies[0]["agency_id"] if len(agencies) == 1 else ""
        self.has_several_agencies = len(agencies) > 1
        self.routes = {
            row["route_id"]: Route(
                " ".join(filter(None, (row["route_short_name"], row["route_long_name"]))),
                row["agency_id"] or only_agency,
                networks.get(row["route_id"], row["network_id"]),
            )
            for row in feed.rows("routes", "route_id")
        }
        self.stops = _stops(feed, usual)

    def catalogue(self) -> dict[str, dict[str, str]]:
        return {
            "stops": {stop.id: stop.name for stop in self.stops.values()},
            "routes": {route_id: route.name for route_id, route in self.routes.items()},
        }

    def ride(self, leg: Leg) -> Ride:
        if leg.route is not None and leg.route not in self.routes:
            raise FareError("unknown-route", f"there is no route {leg.route}")
        return Ride(leg, self._stop(leg.origin, "from"), self._stop(leg.destination, "to"))

    def _stop(self, stop_id: str | None, field: str) -> Stop:
        if stop_id is None:
            raise needs(field)
        if stop_id not in self.stops:
            raise FareError("unknown-stop", f"there is no stop {stop_id}")
        return self.stops[stop_id]


def _stops(feed: Feed, usual: ZoneInfo) -> dict[str, Stop]:
    """A platform takes what it lacks from its station, and a station the one zone of its
    platforms."""
    own, zones = {}, defaultdict[str, set[str]](set)
    for row in feed.rows("stops", "stop_id", limit=_MAX_STOPS):
        if row["location_type"] in ("", "0", "1"):
            time_zone = _time_zone(row, "stop_timezone") if row["stop_timezone"] else usual
            stop = Stop(
                row["stop_id"],
                row["stop_name"],
                row["zone_id"],
                row["parent_station"] or row["stop_id"],
                time_zone,
            )
            own[stop.id] = stop
            if stop.zone and row["parent_station"]:
                zones[stop.station].add(stop.zone)

    def complete(stop: Stop) -> Stop:
        station, shared = own.get(stop.station, stop), zones[stop.station]
        zone = next(iter(shared)) if len(shared) == 1 else station.zone
        if stop.id != stop.station:
            zone = stop.zone or zone
        return Stop(stop.id, stop.name, zone, stop.station, station.time_zone)

    return {stop_id: complete(stop) for stop_id, stop in own.items()}


def _time_zone(row: Record, column: str) -> ZoneInfo:
    try:
        return ZoneInfo(row[column])
    except (KeyError, ValueError, OSError):
        raise row.fault(column, "is no time zone") from None
