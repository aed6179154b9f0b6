"""The steps of `quote`.

A device's step gives a plan: tasks for providers, and the step that takes their answers. The
gateway carries those out between jobs, so that a slow provider holds up no worker.
"""

import msgspec
from veilway_core.tasks import Answer, Task

from veilway_platform.jobs import Step

KIND = "quote"

PLANNING = (
    Step(KIND, "price", 1_500_000, opens=True),
    Step(KIND, "key", 1_000, opens=True),
    Step(KIND, "rates", 1_000, opens=True),
)
REPORT = Step(KIND, "report", 140_000, completes=True)

# These have no route, so only a gateway can send them.
FOLLOWING = (
    Step(KIND, "sum", 0, completes=True),
    Step(KIND, "bill", 0),
    Step(KIND, "receipt", 0, completes=True),
    Step(KIND, "forward", 0),
)

STEPS = (*PLANNING, REPORT, *FOLLOWING)


class Progress(msgspec.Struct):
    """What one job of a transaction leaves for the next."""

    entry: bytes
    after: str
    parameters: str
    providers: list[str]
    chained: bool = False
    relinearisation_key: bytes = b""
    bill: tuple[str, bytes] | None = None


class Plan(msgspec.Struct, tag="Plan"):
    progress: Progress
    tasks: list[Task]
    """One for each of its providers."""
    step: str


class Done(msgspec.Struct, tag="Done"):
    reply: bytes


class Gathered(msgspec.Struct):
    progress: Progress
    answers: dict[str, Answer]
    """By provider. After one failure, others may be missing."""
