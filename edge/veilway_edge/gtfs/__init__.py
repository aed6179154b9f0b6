"""GTFS fares. Version 2 is used if a feed has both, as the specification advises."""

from pathlib import Path

from veilway_files import InputError

from veilway_edge.fares import Passes, Tariff
from veilway_edge.gtfs.feed import open_feed
from veilway_edge.gtfs.v1 import FaresV1
from veilway_edge.gtfs.v2 import FaresV2


def read_gtfs(path: Path, source: str, passes: Passes, currency: str | None) -> Tariff:
    with open_feed(path, source) as feed:
        if next(feed.rows("fare_leg_rules", "fare_product_id"), None):
            return FaresV2(feed, passes, currency)
        if feed.has("fare_attributes"):
            return FaresV1(feed, currency)
    raise InputError(f"{source} has no fares: neither fare_leg_rules.txt nor fare_attributes.txt")
