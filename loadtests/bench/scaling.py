"""Ten times the usual map, trip and address book, each on a platform of its own."""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import veilway
from veilway_runtime.logs import configure_logs

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.harness.pairs import Pair
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from loadtests.bench import programs
from loadtests.bench.figures import Figure, at_most, cpu_seconds, ms

Call = Callable[[], object]


def _map(operator: Any, scale: int) -> Call:
    venue, client = RandomVenue(points=505 * scale, access_points=241, heard=0.2), operator.client()
    operator.put_venue("hall", venue)
    dbm = venue.listen()
    scan, nearest = venue.scan(dbm), venue.neighbours(dbm)
    return lambda: client.venue("hall").locate(scan).neighbours == nearest


def _providers(operator: Any, scale: int) -> Call:
    """A tenant's providers grow tenfold, and a trip takes as many as it may."""
    names, client = [f"p{number}" for number in range(2 * scale)], operator.client()
    for name in names:
        Edge(operator, name, plans_json=plans(ride=1)).in_thread()
    legs = [{"provider": name, "plan": "ride", "minutes": 0} for name in names[:8]]
    return lambda: client.quote(legs).total == len(legs)


def _book(operator: Any, scale: int) -> Call:
    pair, book = (
        Pair(operator),
        [f"+1212{number:07}" for number in range(5_000_000, 5_000_000 + 1_024 * scale)],
    )
    return lambda: (
        pair.run(
            pair.host.invite_contacts(limit=len(book)), veilway.Session.common_numbers, (book, book)
        )
        == book
    )


_CASES = {"map": (_map, 10), "providers": (_providers, 4), "address book": (_book, 10)}


def run() -> Iterator[Figure]:
    for name, (_, work) in _CASES.items():
        usual, large = (
            programs.json_of([sys.executable, "-m", __name__, name, scale]) for scale in ("1", "10")
        )
        yield at_most(
            f"Ten times the {name}: CPU, times",
            large[0] / usual[0],
            work,
            f"{ms(large[0])} to {ms(usual[0])}",
        )
        yield at_most(
            f"Ten times the {name}: peak memory, times",
            large[1] / usual[1],
            work,
            f"{large[1]:.0f} MB to {usual[1]:.0f}, all parties",
        )


def _measure(name: str, scale: int) -> tuple[float, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(Path(folder), {"reply_wait_seconds": 2}) as platform,
        Operator(platform) as operator,
    ):
        call, server, times = (
            _CASES[name][0](operator, scale),
            platform.processes["gateway"].pid,
            [],
        )
        for _ in range(5):
            before = time.process_time() + cpu_seconds(server)
            if not call():
                raise ValueError("an answer is wrong")
            times.append(time.process_time() + cpu_seconds(server) - before)
        status = "".join(Path(f"/proc/{pid}/status").read_text() for pid in ("self", server))
        return sorted(times)[2], sum(
            int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")
        ) / 1e3


if __name__ == "__main__":
    configure_logs("WARNING")
    print(json.dumps(_measure(sys.argv[1], int(sys.argv[2]))))
