"""Tiled fixes at the paper's size, with nothing prepared: the cryptography, and the whole path."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from infra.harness.operator import Operator
from infra.stack.deployment import Deployment
from loadtests.bench import programs
from loadtests.bench.figures import Figure, at_least, at_most, cpu_seconds, ms
from loadtests.world import venue as paper_venue

_ROUNDS, _FIXES = 5, 200


def run() -> Iterator[Figure]:
    peer = programs.peers("locate")["paillier"]

    def against_peer(scope: str, seconds: float, target: int | None) -> Figure:
        name = f"Tiled fix, {scope}: times less CPU than sf-heu"
        return at_least(name, peer / seconds, target, f"{ms(seconds)} to {ms(peer)}")

    core, portable = programs.core("tiled"), programs.core("tiled", back_end="portable")
    yield against_peer(f"cryptography, {core['lattice_back_end']}", core["tiled"], 1_000)
    yield against_peer("cryptography, portable", portable["tiled"], None)
    with tempfile.TemporaryDirectory() as directory:
        platform = Deployment(Path(directory), {"stack_low": 0, "stack_high": 0})
        with platform, Operator(platform) as operator:
            seconds, trips, size = whole_path(operator, platform.processes["gateway"].pid)
    yield against_peer("SDK to ledger", seconds, 250)
    yield at_most("Tiled fix: round trips", trips, 1)
    yield at_most("Tiled fix: KB", size / 1e3, 120)
    for name, label in [("link", "with ML-KEM"), ("classical_link", "without ML-KEM")]:
        yield at_most(f"A link {label}: ms of CPU", 1_000 * core[name], None)


def whole_path(operator: Operator, server: int) -> list[float]:
    """A fix's CPU in this process and the platform's, its round trips and its bytes."""
    reference, client = paper_venue(), operator.client()
    tiles, venue = operator.put_tiled_venue("hall", reference), client.venue("hall")
    tiles.locate(venue, reference)  # Sets the link up, and warms both sides.

    def totals() -> list[float]:
        trips, sent, received = client.traffic
        return [time.process_time() + cpu_seconds(server), trips, sent + received]

    rounds = []
    for _ in range(_ROUNDS):
        heard = [reference.listen() for _ in range(_FIXES)]
        scans, before = [reference.scan(dbm) for dbm in heard], totals()
        fixes = list(map(venue.locate, scans))
        rounds.append([(now - then) / _FIXES for now, then in zip(totals(), before, strict=True)])
        assert all(map(tiles.allows, fixes, heard))
    return [statistics.median(figure) for figure in zip(*rounds, strict=True)]
