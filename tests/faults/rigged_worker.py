"""The real worker, with an audit trail outside the database, and venues that make it misbehave."""

import json
import os
import threading
import time
from pathlib import Path

from veilway_cli import main
from veilway_platform.distributed.consumer import LaneConsumer
from veilway_workers.locate import Locate

DIRECTORY = Path(os.environ["VEILWAY_DATA_DIR"]).parent / "rig"
honest_answer, honest_run, honest_next = Locate.answer, LaneConsumer.run, LaneConsumer._next


def mark(state):
    """The file that tells the tests that this process is in `state`."""
    return DIRECTORY / f"{state}-{os.getpid()}"


def run(self):
    def report_stopping():
        self._stopping.wait()
        mark("stopping").touch()

    threading.Thread(target=report_stopping, daemon=True).start()
    honest_run(self)


def next_message(self, timeout):
    if self._consumer.assignment():
        mark("assigned").touch()
    else:
        mark("assigned").unlink(missing_ok=True)
    return honest_next(self, timeout)


def answer(self, work):
    reply, job = honest_answer(self, work), work.job
    with (DIRECTORY / "audit").open("a") as audit:
        for claim in work.claims:
            audit.write(
                json.dumps([claim.entry.secret("audit").hex(), claim.step, job.digest.hex()]) + "\n"
            )
    if job.step == "release" and job.subject == "poison":
        os._exit(70)
    if job.step in ("release", "query") and job.subject == "gated":
        mark("waiting").touch()
        while not (DIRECTORY / "go").exists():
            time.sleep(0.01)
    return reply


Locate.answer, LaneConsumer.run, LaneConsumer._next = answer, run, next_message
main()
