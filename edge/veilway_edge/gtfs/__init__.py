"""GTFS fares. Version 2 is used if a feed has both, as the specification advises."""

from pathlib import Path

from veilway_files import InputError

from veilway_edge.fares import Passes, Tariff
from veilway_edge.gtfs.feed import open_feed
from veilway_edge.gtfs.v1 import FaresV1
from veilway_edge.gtfs.v2 import FaresV2


def read_gtfs(
    path: Path, source: str, passes: Passes, currency: str | None, encoding: str | None
) -> Tariff:
    with open_feed(path, source, encoding) as feed:
        tariff: Tariff
        if next(feed.rows("fare_leg_rules", "fare_product_id"), None):
            tariff, version = FaresV2(feed, passes, currency), "v2"
        elif feed.has("fare_attributes"):
            tariff, version = FaresV1(feed, currency), "v1"
        else:
            raise InputError(
                f"{source} has no fares: neither fare_leg_rules.txt nor fare_attributes.txt"
            )
    first = f"Read {source} as GTFS fares {version}, in {encoding or 'UTF-8'}."
    tariff.notes = [first, *(f"  {note}" for note in feed.notes.values())]
    return tariff
