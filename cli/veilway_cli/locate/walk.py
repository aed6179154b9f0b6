"""A phone that locates each of a list of scans, and notes what every fix took."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
class Phone:
    client: veilway.Client
    scans: Scans
    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By `first_tiled`, `tiled`, `direct`, `stocked` and `preparation`."""

    def walk_tiled(self, name: str, indices: Sequence[int]) -> dict[int, veilway.Fix | None]:
        """Its first fix also fetches the layout and sets a link up, which a phone does once."""
        venue, fixes = self.client.venue(name), dict[int, veilway.Fix | None]()
        with progress_bar() as bar:
            for index in bar.track(indices, description="Tiled"):
                fixes[index] = self._locate(venue, index, "tiled" if fixes else "first_tiled")
        return fixes

    def track(self, name: str, count: int, seconds_apart: float) -> list[veilway.Fix]:
        """Takes the first scans for one walk. They are not tallied."""
        tracker = self.client.venue(name).track()
        with progress_bar() as bar:
            return [
                tracker.update(self.scans.scan(index), at=index * seconds_apart)
                for index in bar.track(range(count), description="Tracked")
            ]

    def walk_exact(
        self, name: str, indices: Sequence[int], stocked: set[int]
    ) -> dict[int, veilway.Fix | None]:
        """The scans in `stocked`, which must come last, use stock."""
        venue, fixes = self.client.venue(name), {}
        venue.prepare(0)  # Fetches the layout, which a phone does once.
        with progress_bar() as bar:
            locating = bar.add_task("Exact", total=len(indices))
            stocking = bar.add_task(
                "Stocking", total=len(stocked), start=False, visible=bool(stocked)
            )
            for index in indices:
                if index in stocked and not venue.stock:
                    batch = min(FULL_BATCH, sum(later >= index for later in stocked))
                    bar.start_task(stocking)
                    with self._tallied("preparation", batch):
                        venue.prepare(batch, batch=batch)
                    bar.advance(stocking, batch)
                fixes[index] = self._locate(
                    venue, index, "stocked" if index in stocked else "direct"
                )
                bar.advance(locating)
        return fixes

    def _locate(self, venue: veilway.Venue, index: int, kind: str) -> veilway.Fix | None:
        scan = self.scans.scan(index)
        try:
            with self._tallied(kind, 1):
                return venue.locate(scan)
        except veilway.NothingHeardError:
            return None

    @contextmanager
    def _tallied(self, kind: str, fixes: int) -> Iterator[None]:
        start, before = time.perf_counter(), self.client.traffic
        yield
        trips, sent, received = (
            now - then for now, then in zip(self.client.traffic, before, strict=True)
        )
        tally = self.tallies[kind]
        tally.fixes += fixes
        tally.seconds += time.perf_counter() - start
        tally.bytes += sent + received
        tally.round_trips += trips
