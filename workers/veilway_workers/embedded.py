"""The embedded platform's workers, as threads beside the gateway."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import structlog
from veilway_core import pool_cpu_seconds
from veilway_platform.assembly import Platform
from veilway_platform.embedded.stacks import MemoryStacks
from veilway_platform.jobs import Lane

from veilway_workers.features import load_features
from veilway_workers.meter import Meter
from veilway_workers.runner import Runner
from veilway_workers.upkeep import SWEEP_SECONDS, Upkeep
from veilway_workers.work import Feature

_MAX_THREADS = 8

_log = structlog.get_logger()


@contextmanager
def embedded_workers(platform: Platform) -> Iterator[None]:
    """Runs jobs during the block, and finishes those in hand after it."""
    features, stopping = load_features(), threading.Event()

    def online(lane: Lane) -> None:
        meter = Meter(platform.settings, time.thread_time)
        platform.queue.consume(lane, Runner(platform, features, meter), stopping)

    def prepare() -> None:
        platform.queue.consume(Lane.PREPARE, _Preparer(platform, features), stopping)

    lanes = [Lane.QUICK, Lane.SLOW] * min(os.cpu_count() or 1, _MAX_THREADS)
    targets: list[Callable[[], None]] = [prepare, *(partial(online, lane) for lane in lanes)]
    threads = [threading.Thread(target=target, daemon=True) for target in targets]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


class _Preparer(Runner):
    """Does the upkeep between batches. It alone uses the big-number threads, and pays for them."""

    def __init__(self, platform: Platform, features: Mapping[str, Feature]) -> None:
        assert isinstance(platform.stacks, MemoryStacks)
        meter = Meter(platform.settings, lambda: time.thread_time() + pool_cpu_seconds())
        super().__init__(platform, features, meter)
        self._stacks = platform.stacks
        self._upkeep = Upkeep(platform, features, meter)
        self._next_sweep = 0.0

    def idle(self) -> None:
        super().idle()
        try:
            if time.monotonic() >= self._next_sweep:
                self._next_sweep = time.monotonic() + SWEEP_SECONDS
                self._upkeep.sweep()
            elif request := self._stacks.next_request():
                self._upkeep.refill(*request)
        except Exception:
            _log.exception("upkeep failed")
