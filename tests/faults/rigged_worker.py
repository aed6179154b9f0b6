"""The real worker, with an audit trail outside the database, and venues that make it misbehave."""

import json
import os
import time
from pathlib import Path

from veilway_cli import main
from veilway_workers.locate import Locate

DIRECTORY = Path(os.environ["VEILWAY_DATA_DIR"]).parent / "rig"
honest_answer = Locate.answer


def answer(self, work):
    reply, job = honest_answer(self, work), work.job
    with (DIRECTORY / "audit").open("a") as audit:
        for claim in work.claims:
            audit.write(
                json.dumps([claim.entry.secret("audit").hex(), claim.step, job.digest.hex()]) + "\n"
            )
    if job.step == "release" and job.subject == "poison":
        os._exit(70)
    if job.step == "release" and job.subject == "gated":
        (DIRECTORY / f"waiting-{os.getpid()}").touch()
        while not (DIRECTORY / "go").exists():
            time.sleep(0.01)
    return reply


Locate.answer = answer
main()
