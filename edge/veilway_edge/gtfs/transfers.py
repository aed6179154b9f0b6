"""Fares v2: which transfer rules lead from one leg's tickets to the next one's."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from veilway_edge.fares import needs
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.network import Ride

_UNLIMITED = 1_000


class Ticket(NamedTuple):
    """A product that a leg is ridden on, under a leg rule of this group."""

    group: str
    product: str
    medium: str
    """Empty for any."""


class Transfer(NamedTuple):
    most: int
    seconds: int | None
    span: int
    kind: int
    product: str
    only_with: str
    """The product that both legs must be ridden on, if any."""
    same_product: bool
    same_medium: bool

    def joins(self, held: Ticket, wanted: Ticket) -> bool:
        if self.only_with and not held.product == wanted.product == self.only_with:
            return False
        if self.same_product and held.product != wanted.product:
            return False
        return not self.same_medium or len({held.medium, wanted.medium} - {""}) < 2

    def is_in_time(self, since: list[Ride], leg: list[Ride]) -> bool:
        """Each list has the rides that count as one leg."""
        if self.seconds is None:
            return True
        why = "transfers are good for a limited time"
        if not all(ride.leg.depart for ride in (since[0], since[-1], leg[0], leg[-1])):
            raise needs("depart", why)
        start = since[0].departure if self.span in (0, 1) else since[-1].arrival(why)
        end = leg[0].departure if self.span in (1, 2) else leg[-1].arrival(why)
        return (end - start).total_seconds() <= self.seconds


class Transfers:
    def __init__(self, feed: Feed) -> None:
        self._rules = defaultdict[tuple[str, str], list[Transfer]](list)
        for row in feed.rows("fare_transfer_rules", "fare_transfer_type"):
            most = row.count("transfer_count")
            if most is not None and most < 1 and most != -1:
                raise row.fault("transfer_count", "is neither -1, for no limit, nor 1 or more")
            transfer = Transfer(
                most=most if most and most > 0 else _UNLIMITED,
                seconds=row.count("duration_limit"),
                span=row.choice("duration_limit_type", 3),
                kind=row.choice("fare_transfer_type", 2),
                product=row["fare_product_id"],
                only_with=row["filter_fare_product_id"],
                same_product=row.choice("fare_product_behavior", 1) == 1,
                # An empty cell restricts, but GTFS without this column does not.
                same_medium="fare_media_behavior" in row
                and row.choice("fare_media_behavior", 1) == 0,
            )
            self._rules[row["from_leg_group_id"], row["to_leg_group_id"]].append(transfer)
        self._from_groups = {group for group, _ in self._rules}
        self._to_groups = {group for _, group in self._rules}

    def can_start_from(self, ticket: Ticket) -> bool:
        return bool(ticket.group) and not self._from_groups.isdisjoint((ticket.group, ""))

    def between(
        self, held: Collection[Ticket], wanted: Collection[Ticket]
    ) -> Iterator[tuple[Transfer, Ticket]]:
        """Each rule that leads from a held ticket to a wanted one, with the wanted one."""
        sides = _by_key(held, self._from_groups), _by_key(wanted, self._to_groups)
        for (start, before), (end, after) in product(*sides):
            for transfer in self._rules.get((start, end), ()):
                if transfer.joins(before, after):
                    yield transfer, after


def _by_key(tickets: Collection[Ticket], listed: set[str]) -> list[tuple[str, Ticket]]:
    """A rule with an empty group is for legs whose groups no rule lists."""
    grouped = [ticket for ticket in tickets if ticket.group]
    named = [(ticket.group, ticket) for ticket in grouped if ticket.group in listed]
    return named or [("", ticket) for ticket in grouped]
