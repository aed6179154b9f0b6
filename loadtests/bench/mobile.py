"""The Kotlin SDK against the bare Rust client, and what each call costs a device."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

from veilway import Leg

from infra.harness import puppets
from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.harness.pairs import Pair
from infra.mobile.kotlin import NATIVE
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.tools import ROOT
from loadtests.bench.figures import Figure, at_most, ms
from loadtests.world import venue as paper_venue

_ROUNDS, _FIXES, _REPEATS = 3, 28, 5


def run() -> Iterator[Figure]:
    yield at_most("Stripped native library: MB", NATIVE.stat().st_size / 1e6, 5)
    with tempfile.TemporaryDirectory() as directory:
        platform = Deployment(Path(directory), {"stack_low": 0, "stack_high": 0})
        with platform, Operator(platform) as operator:
            venue = paper_venue()
            operator.put_venue("hall", venue)
            yield _kotlin(operator, venue)
            yield from _calls(operator, venue)


def _kotlin(operator: Any, venue: Any) -> Figure:
    """Both draw on one stock in turn, once the JVM has compiled its hot code."""
    url, token = operator.deployment.url, operator.token("kotlin")
    state = str(operator.deployment.directory / "kotlin")
    stocker = operator.client("kotlin", state_dir=state)
    phone = operator.enter_context(puppets.Puppet(puppets.command("kotlin")))
    phone.callbacks = {"token": lambda _: token}
    phone("open", url=url, state_dir=state)
    operator.put_venue("small", small := RandomVenue())
    stocker.venue("small").prepare(1_000)
    phone("time", venue="small", scans=[small.scan(small.listen()) for _ in range(1_000)])
    stocker.venue("hall").prepare(_ROUNDS * 2 * _FIXES)
    host = [ROOT / "target/release/examples/host", url, state, token]

    def in_kotlin(scans: list[Any]) -> Any:
        return phone("time", venue="hall", scans=scans)

    def in_rust(scans: list[Any]) -> Any:
        return json.loads(
            subprocess.check_output(
                host, input=json.dumps([list(scan.items()) for scan in scans]).encode()
            )
        )

    def each(side: Callable[[list[Any]], Any]) -> float:
        heard = [venue.listen() for _ in range(_FIXES)]
        seconds, found = side([venue.scan(dbm) for dbm in heard])
        if list(map(tuple, found)) != list(map(venue.neighbours, heard)):
            raise ValueError("a fix is wrong")
        return float(seconds)

    rounds = [(each(in_kotlin), each(in_rust)) for _ in range(_ROUNDS)]
    # The JVM counts its CPU in steps of 10 ms, which only a mean evens out.
    kotlin, rust = map(statistics.mean, zip(*rounds, strict=True))
    return at_most(
        "Stocked fix: Kotlin's CPU over Rust's", kotlin / rust, 1.5, f"{ms(kotlin)} to {ms(rust)}"
    )


def _calls(operator: Any, reference: Any) -> Iterator[Figure]:
    """Through the Python SDK. A session's CPU is half of both sides'."""
    pair, faces = Pair(operator), FaceReference.random()
    client, venue, face = (
        pair.host,
        pair.host.venue("hall"),
        operator.face(pair.host, device="host"),
    )
    tiles, tiled = operator.put_tiled_venue("tiled", reference), client.venue("tiled")
    tiles.locate(tiled, reference)
    operator.calibrate(faces)
    face.enrol(faces.embeddings[0])
    venue.prepare(_REPEATS, batch=_REPEATS)
    for name in ("bikes", "rail"):
        Edge(operator, name, plans_json=plans(ride=1)).in_process()
    legs: list[Leg] = [
        {"provider": name, "plan": "ride", "minutes": 9} for name in ("bikes", "rail")
    ]
    book, week = (
        [f"+1212555{number:04}" for number in range(500)],
        (date(2026, 5, 4), date(2026, 5, 10)),
    )
    calls: dict[str, tuple[int, Callable[[], object]]] = {
        "tiled fix": (1, lambda: tiles.locate(tiled, reference)),
        "stocked fix": (1, lambda: reference.locate(venue)),
        "fix with no stock": (1, lambda: reference.locate(venue)),
        "face login": (1, lambda: face.verify(faces.embeddings[1])),
        "quote": (1, lambda: client.quote(legs)),
        "a week's free slots": (
            2,
            lambda: pair.run(
                client.invite_meet(*week, zone="UTC"),
                lambda side, own: side.free_slots(own),
                ([], []),
            ),
        ),
        "500 contacts": (
            2,
            lambda: pair.run(
                client.invite_contacts(), lambda side, own: side.common_numbers(own), (book, book)
            ),
        ),
    }

    def cost(name: str, sides: int, call: Callable[[], object], repeats: int) -> Figure:
        runs = []
        for _ in range(repeats):
            start, before = time.process_time(), sum(client.traffic[1:])
            call()
            runs.append(((time.process_time() - start) / sides, sum(client.traffic[1:]) - before))
        seconds, moved = sorted(runs)[repeats // 2]
        return at_most(f"At the device, {name}: KB", moved / 1e3, None, f"and {ms(seconds)} of CPU")

    for name, (sides, call) in calls.items():
        yield cost(name, sides, call, _REPEATS)
    yield cost("preparing 43 fixes", 1, lambda: venue.prepare(43), 1)
