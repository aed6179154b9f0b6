"""A station's id stands for its platforms, which must agree on the fare."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from veilway_edge.fares import FareError
from veilway_edge.gtfs.network import Network, Ride, Stop
from veilway_edge.gtfs.patterns import Patterns

_MAX_COMBINATIONS = 1_000

_Place = TypeVar("_Place", bound=Hashable)


class Platforms(Generic[_Place]):
    """A stop's place is all that fare rules can tell of it, such as its zone. Platforms in one
    place are priced once, however many they are."""

    def __init__(self, network: Network, place_of: Callable[[Stop], _Place]) -> None:
        self._place_of = place_of
        self._stations = defaultdict[str, dict[_Place, set[str]]](dict)
        for stop in network.stops.values():
            if stop.station != stop.id:
                self._stations[stop.station].setdefault(place_of(stop), set()).add(stop.id)
        self._called_at: dict[str | None, set[str]] = {}

    @property
    def differ(self) -> bool:
        """Whether any station has platforms in more than one place."""
        return any(len(places) > 1 for places in self._stations.values())

    def narrow_to(self, patterns: Patterns) -> None:
        """From here on, a station stands only for the platforms that a leg's route calls at."""
        self._called_at = {route: set[str]().union(*stops) for route, stops in patterns.items()}
        self._called_at[None] = set[str]().union(*self._called_at.values())

    def ends(self, ride: Ride) -> tuple[list[_Place], list[_Place]]:
        """Where the ride may start, and where it may end."""
        route = ride.leg.route
        return self._places(ride.origin, route), self._places(ride.destination, route)

    def _places(self, stop: Stop, route: str | None) -> list[_Place]:
        if not (places := self._stations.get(stop.id)):
            return [self._place_of(stop)]
        called_at = self._called_at.get(route, set())
        served = [place for place, stops in places.items() if not stops.isdisjoint(called_at)]
        return served or list(places)


def limit_combinations(count: int) -> None:
    if count > _MAX_COMBINATIONS:
        raise FareError(
            "ambiguous",
            f"these legs have over {_MAX_COMBINATIONS:,} combinations of platforms and routes: "
            "give platforms' ids, and `route`",
        )


def platforms_disagree(rides: Iterable[Ride]) -> FareError:
    trip = " and ".join(f"{ride.origin.id} to {ride.destination.id}" for ride in rides)
    return FareError(
        "ambiguous", f"a station's platforms differ in fare: give a platform's id for {trip}"
    )
