"""Fares v2: which leg rules hold at a leg's places and times."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from veilway_edge.fares import FareError
from veilway_edge.gtfs.feed import Feed
from veilway_edge.gtfs.network import Ride
from veilway_edge.gtfs.timeframes import Timeframes

_MATCHED = ("network_id", "from_area_id", "to_area_id")


class LegRule(NamedTuple):
    group: str
    from_timeframe: str
    to_timeframe: str
    product: str
    priority: int
    transfer_only: bool


class LegRules:
    def __init__(self, feed: Feed) -> None:
        self._timeframes = Timeframes(feed)
        self._rules = defaultdict[tuple[str, ...], list[LegRule]](list)
        self._has_priorities = False
        for row in feed.rows("fare_leg_rules", "fare_product_id"):
            self._has_priorities = "rule_priority" in row
            rule = LegRule(
                row["leg_group_id"],
                row["from_timeframe_group_id"],
                row["to_timeframe_group_id"],
                row["fare_product_id"],
                row.count("rule_priority") or 0,
                transfer_only=bool(row.choice("transfer_only", 1)),
            )
            self._rules[tuple(row[column] for column in _MATCHED)].append(rule)
        self._listed = _listed(self._rules)
        # A rule that cannot price a first leg must not hide the default from one.
        self._listed_without_transfers = _listed(
            key
            for key, rules in self._rules.items()
            if not all(rule.transfer_only for rule in rules)
        )
        self.areas = self._listed[1] | self._listed[2]

    def by_place(
        self, network: str, from_areas: frozenset[str], to_areas: frozenset[str]
    ) -> list[LegRule]:
        """With priorities an empty field matches anything, and without them only what no
        rule lists."""
        found: list[LegRule] = []
        for transfer_only, lists in ((False, self._listed_without_transfers), (True, self._listed)):
            choices = [
                (own | {""}) if self._has_priorities else (own & listed or {""})
                for own, listed in zip(({network}, from_areas, to_areas), lists, strict=True)
            ]
            rules = (rule for key in product(*choices) for rule in self._rules.get(key, ()))
            found += (rule for rule in rules if rule.transfer_only == transfer_only)
        return found

    def is_current(self, rule: LegRule, first: Ride, last: Ride) -> bool:
        holds = self._timeframes.holds
        if rule.from_timeframe and not holds(
            rule.from_timeframe, first.departure.astimezone(first.origin.time_zone)
        ):
            return False
        if not rule.to_timeframe:
            return True
        arrival = last.arrival("the fare depends on when it ends")
        return holds(rule.to_timeframe, arrival.astimezone(last.destination.time_zone))

    def out_of_time(self, first: Ride) -> FareError:
        """Why a leg that has rules has no current one."""
        day = first.departure.astimezone(first.origin.time_zone).date()
        if (last_day := self._timeframes.last_day) and day > last_day:
            return FareError("expired", f"the fares end on {last_day}: give `depart` up to then")
        return FareError("no-rule", f"no fare's timeframe holds at that time on {day}")


def _listed(keys: Iterable[tuple[str, ...]]) -> list[set[str]]:
    """For each matched column, the values that some rule has."""
    rows = list(keys)
    return [{row[at] for row in rows} - {""} for at in range(len(_MATCHED))]
