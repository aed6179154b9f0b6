"""One process of a lane's pool."""

import gc
import os
import signal
import threading
import time
from collections.abc import Mapping

from veilway_platform.assembly import Platform
from veilway_platform.jobs import Lane

from veilway_workers.meter import Meter
from veilway_workers.runner import Runner
from veilway_workers.work import Feature

# Where the pools share cores, fixes go first.
_NICENESS = {Lane.QUICK: 0, Lane.SLOW: 2, Lane.PREPARE: 15}


def run_worker(platform: Platform, features: Mapping[str, Feature], lane: Lane) -> None:
    """Runs one job at a time, so the process's CPU time is the job's. SIGTERM drains."""
    os.nice(_NICENESS[lane])
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    gc.freeze()
    meter = Meter(platform.settings, time.process_time)
    platform.queue.consume(lane, Runner(platform, features, meter), stopping)
