"""What the platform's plumbing costs in CPU, in all its processes and servers."""

import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx

from infra.harness.operator import Operator, bearer
from infra.harness.tapped import TappedDevice
from infra.stack.deployment import Deployment
from infra.stack.process import HOST, Process, free_port, is_listening
from infra.stack.servers import temporary_servers
from loadtests import world
from loadtests.bench import programs
from loadtests.bench.bare_kafka import round_trip
from loadtests.bench.figures import Figure, at_most, cpu_seconds, ms
from loadtests.usage import cpu_by_part, parts_of

EMPTY = (sys.executable, str(Path(__file__).with_name("empty.py")))


def run() -> Iterator[Figure]:
    with temporary_servers() as servers:
        bare = _bare_request(servers.directory), round_trip(servers.kafka).cpu_seconds
        with (
            Deployment(
                servers.directory, servers.settings("jobs"), ["quick"], program=EMPTY
            ) as platform,
            Operator(platform) as operator,
        ):
            yield from _measure(operator, parts_of(servers, platform), bare)


def _measure(operator: Any, parts: dict[str, int], bare: tuple[float, float]) -> Iterator[Figure]:
    def cost(action: Callable[[], object], count: int) -> tuple[float, str]:
        before = cpu_by_part(parts)
        for _ in range(count):
            action()
        each = {name: (total - before[name]) / count for name, total in cpu_by_part(parts).items()}
        return sum(each.values()), ", ".join(f"{name} {ms(one)}" for name, one in each.items())

    def empty(sent: int = 1_000, received: int = 1_000) -> object:
        body = received.to_bytes(4) + secrets.token_bytes(16) + bytes(sent - 20)
        return operator.http.post(
            "/empty/echo", content=body, headers=bearer(device.token)
        ).raise_for_status()

    operator.put_venue("hall", venue := world.venue())
    device = TappedDevice(operator)
    venue.locate(device.venue)
    sizes = [
        (len(device.requests[step]), len(device.replies[step]))
        for step in ("open", "shares", "release")
    ]
    cost(empty, 5_000)  # Warms the broker's compiler.
    seconds, split = cost(empty, 2_000)
    yield at_most(
        "Empty 1 KB job: CPU over bare FastAPI's and Kafka's",
        seconds / sum(bare),
        4,
        f"{split}; bare {ms(bare[0])} and {ms(bare[1])}",
    )
    three, _ = cost(lambda: [empty(*size) for size in sizes], 300)
    fix, split = cost(lambda: venue.locate(device.venue), 300)
    cryptography = programs.core("locate-platform")["direct"]
    yield at_most(
        "Fix with no stock: CPU over its cryptography's and three empty jobs'",
        fix / (cryptography + three),
        1.25,
        f"{split}; {ms(cryptography)} and {ms(three)}",
    )


def _bare_request(directory: Path) -> float:
    port = free_port()
    server = Process(
        [*EMPTY, "bare", str(port)], directory / "logs/bare.log", ready=lambda: is_listening(port)
    )
    server.start()
    with httpx.Client(base_url=f"http://{HOST}:{port}/v1") as http:
        for _ in range(2):
            before = cpu_seconds(server.pid)
            for _ in range(2_000):
                http.post("/empty/echo", content=bytes(1_000)).raise_for_status()
    seconds = (cpu_seconds(server.pid) - before) / 2_000
    server.stop()
    return seconds
