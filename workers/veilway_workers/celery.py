"""The distributed platform's upkeep, on Celery."""

import os
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import structlog
from celery import Celery, signals
from veilway_platform.assembly import Platform
from veilway_platform.distributed.stacks import REFILL_TASK, RedisStacks
from veilway_platform.problems import ProblemError

from veilway_workers.meter import Meter
from veilway_workers.upkeep import SWEEP_SECONDS, Upkeep
from veilway_workers.work import Feature

_SWEEP_TASK = "veilway.sweep"

_log = structlog.get_logger()


def run_refiller(platform: Platform, features: Mapping[str, Feature]) -> None:
    """A Celery worker that takes only the CPU that nothing else wants."""
    os.nice(19)
    meter = Meter(platform.settings, time.process_time)
    upkeep, app = Upkeep(platform, features, meter), _celery(platform)

    def register(name: str, action: Callable[..., None]) -> None:
        def task(*arguments: str) -> None:
            meter.idle()
            try:
                action(*arguments)
            except ProblemError as problem:
                _log.warning("upkeep put off until the next sweep", cause=problem.detail)

        app.task(name=name, shared=False)(task)

    register(REFILL_TASK, upkeep.refill)
    register(_SWEEP_TASK, upkeep.sweep)
    # One task at a time in this process: the arithmetic already spreads over every core.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options])


def run_scheduler(platform: Platform) -> None:
    """Celery's beat. A second one does no harm."""
    app = _celery(platform)
    sweep = {
        "task": _SWEEP_TASK,
        "schedule": SWEEP_SECONDS,
        "options": {"expires": 10 * SWEEP_SECONDS},
    }
    app.conf.beat_schedule = {"sweep": sweep}
    with tempfile.TemporaryDirectory() as directory:
        app.start(["--quiet", "beat", "--schedule", str(Path(directory, "schedule"))])


def _celery(platform: Platform) -> Celery:
    assert isinstance(platform.stacks, RedisStacks)
    # Celery leaves logging alone if this signal has a listener.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    platform.stacks.celery.set_current()
    return platform.stacks.celery
