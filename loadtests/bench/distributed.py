"""The distributed platform: latency, isolation of its pools, metering and memory."""

import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import psutil

from infra.harness.operator import Operator, metric
from infra.harness.tapped import TappedDevice
from infra.reference.locate import RandomVenue
from infra.stack.deployment import ROLES, Deployment
from infra.stack.process import wait_until
from infra.stack.servers import temporary_servers
from loadtests.bench.bare_kafka import round_trip
from loadtests.bench.figures import Figure, at_most, cpu_seconds, ms
from loadtests.world import venue as paper_venue

_FIXES = 129
_WARM_UP_JOBS, _JOBS = 3_000, 10_000
_WORKERS = ("quick", "prepare", "refill")


def run() -> Iterator[Figure]:
    with temporary_servers() as servers:
        bare = round_trip(servers.kafka).seconds
        settings = {**servers.settings("bench"), "fixes_per_device": 10**6}
        with (
            Deployment(servers.directory, settings, ROLES) as platform,
            Operator(platform) as operator,
        ):
            reference = paper_venue()
            operator.put_venue("hall", reference)
            yield from _memory(operator, reference)
            yield from _latency(operator, reference, bare)


def _memory(operator: Any, reference: Any) -> Iterator[Figure]:
    """Nine fixes in ten are in a small venue, to get through the jobs sooner."""
    small, client = RandomVenue(), operator.client()
    operator.put_venue("kiosk", small)

    def after(jobs: int) -> dict[str, float]:
        for turn in range(-(-jobs // 3)):
            known, name = (small, "kiosk") if turn % 10 else (reference, "hall")
            known.locate(client.venue(name))
        return _megabytes(operator.deployment)

    before, later = after(_WARM_UP_JOBS), after(_JOBS)
    for name in ("gateway", "quick"):
        basis = f"{before[name]:.1f} MB, then {later[name]:.1f} MB"
        yield at_most(
            f"Growth of {name} over {_JOBS:,} jobs: %",
            100 * (later[name] / before[name] - 1),
            2,
            basis,
        )


def _latency(operator: Any, reference: Any, bare: float) -> Iterator[Figure]:
    platform, device = operator.deployment, TappedDevice(operator, name="stocker")

    def workers_cpu() -> float:
        return sum(cpu_seconds(platform.processes[name].pid) for name in _WORKERS)

    def settle() -> None:
        def is_quiet() -> bool:
            before = workers_cpu()
            time.sleep(1)
            return workers_cpu() - before < 0.05

        wait_until(is_quiet, "the refills to end", 1_200)

    venue, walker = (operator.client(name).venue("hall") for name in ("stocker", "walker"))

    def timed_fixes() -> tuple[list[float], float]:
        times, spent = [], 0.0
        for dbm in (reference.listen() for _ in range(_FIXES)):
            scan, start, cpu = reference.scan(dbm), time.perf_counter(), time.thread_time()
            fix = venue.locate(scan)
            times.append(time.perf_counter() - start)
            spent += time.thread_time() - cpu
            reference.check(fix, dbm)
            assert fix.stocked
        return times, spent / _FIXES

    measured, metered = workers_cpu(), operator.usage("cpu_seconds")
    device.venue.prepare(2 * _FIXES)
    settle()
    before = operator.usage("cpu_seconds")
    idle, device_cpu = timed_fixes()
    own = device_cpu + (operator.usage("cpu_seconds") - before) / _FIXES
    for _ in range(_FIXES):
        reference.locate(walker)
    measured, metered = workers_cpu() - measured, operator.usage("cpu_seconds") - metered
    with _saturation(device):
        busy, _ = timed_fixes()
        assert metric(platform, "gateway", "veilway_queue_lag", lane="prepare") > 0

    median, (idle_p95, busy_p95) = (
        statistics.median(idle),
        (statistics.quantiles(t, n=20)[-1] for t in (idle, busy)),
    )
    basis = f"{ms(median)}, own CPU {ms(own)}, bare {ms(bare)}"
    yield at_most(
        "Stocked fix through Kafka: bare round trips beyond its own CPU",
        (median - own) / bare,
        3,
        basis,
    )
    yield at_most(
        "Its p95 while preparation is saturated: times idle",
        busy_p95 / idle_p95,
        3,
        f"{ms(busy_p95)} to {ms(idle_p95)}",
    )
    basis = f"{metered:.2f} s of {measured:.2f} s"
    yield at_most(
        "Metered CPU: % off the workers' own", 100 * abs(metered / measured - 1), 15, basis
    )
    sizes = _megabytes(platform)
    basis = ", ".join(f"{name} {size:.0f}" for name, size in sizes.items())
    yield at_most("Largest gateway or worker: MB", max(sizes.values()), 250, basis)


@contextmanager
def _saturation(device: Any) -> Iterator[None]:
    """Keeps three batches queued. A repeat under a new key is computed in full."""
    stopping = threading.Event()

    def repeat() -> None:
        while not stopping.is_set():
            device.post("batch", device.requests["batch"]).raise_for_status()

    with ThreadPoolExecutor(3) as pool:
        tasks = [pool.submit(repeat) for _ in range(3)]
        time.sleep(1)
        try:
            yield
        finally:
            stopping.set()
    for task in tasks:
        task.result()


def _megabytes(platform: Deployment) -> dict[str, float]:
    return {
        name: psutil.Process(one.pid).memory_info().rss / 1e6
        for name, one in platform.processes.items()
    }
