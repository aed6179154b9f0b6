"""A phone that locates each of a list of scans, and notes what every fix took."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import veilway
from veilway._client import FULL_BATCH
from veilway_platform.locate.surveys.scans import Scans

from veilway_cli.terminal import progress_bar


@dataclass
class Tally:
    fixes: int = 0
    seconds: float = 0
    bytes: int = 0
    round_trips: int = 0

    def per_fix(self) -> dict[str, float]:
        each = {name: total / self.fixes for name, total in vars(self).items() if name != "fixes"}
        return {"fixes": self.fixes, **each}


@dataclass
class Walk:
    fixes: list[veilway.Fix | None] = field(default_factory=list)
    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By `direct`, `stocked` and `preparation`."""


def walk(client: veilway.Client, name: str, scans: Scans, count: int, stocked: set[int]) -> Walk:
    """Locates the first `count` scans. Those in `stocked`, which must come last, use stock."""
    venue, result = client.venue(name), Walk()

    @contextmanager
    def tallied(kind: str, fixes: int) -> Iterator[None]:
        start, before = time.perf_counter(), client.traffic
        yield
        trips, sent, received = (
            now - then for now, then in zip(client.traffic, before, strict=True)
        )
        tally = result.tallies[kind]
        tally.fixes += fixes
        tally.seconds += time.perf_counter() - start
        tally.bytes += sent + received
        tally.round_trips += trips

    venue.prepare(0)  # Fetches the layout, which a phone does once.
    with progress_bar() as bar:
        locating = bar.add_task("Locating", total=count)
        stocking = bar.add_task("Stocking", total=len(stocked), start=False, visible=bool(stocked))
        for index in range(count):
            if index in stocked and not venue.stock:
                batch = min(FULL_BATCH, sum(later >= index for later in stocked))
                bar.start_task(stocking)
                with tallied("preparation", batch):
                    venue.prepare(batch, batch=batch)
                bar.advance(stocking, batch)
            try:
                with tallied("stocked" if index in stocked else "direct", 1):
                    result.fixes.append(venue.locate(scans.scan(index)))
            except veilway.NothingHeardError:
                result.fixes.append(None)
            bar.advance(locating)
    return result
