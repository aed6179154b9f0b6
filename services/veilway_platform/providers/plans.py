"""How a step asks providers.

A worker answers a device's step with a `Plan`: tasks for providers, and the step that takes their
answers. The gateway carries it out between jobs, so that a slow provider holds up no worker. It
submits the answers as `Gathered`, and goes on until a worker says `Done`.

Gateways and workers of two releases meet during an upgrade, so tags and fields keep their names.
"""

from typing import NamedTuple

import msgspec
from veilway_core.tasks import Answer, Task

from veilway_platform.providers.documents import Provider


class SealedBill(NamedTuple):
    provider: str
    sealed: bytes


class Progress(msgspec.Struct):
    """What one job of a transaction leaves for the next."""

    entry: bytes
    after: str
    """The name of the step that made the plan."""
    parameters: str
    providers: list[str]
    chained: bool = False
    """Whether each provider is handed the answer of the one before."""
    relinearisation_key: bytes = b""
    bill: SealedBill | None = None


class Plan(msgspec.Struct, tag="Plan"):
    progress: Progress
    tasks: list[Task]
    """One for each of its providers."""
    step: str
    """The name of the step that takes their answers."""
    gone: list[str] = []
    """Those of its providers that are not worth waiting for."""


def gone(providers: list[Provider]) -> list[str]:
    return [provider.name for provider in providers if provider.is_gone]


class Done(msgspec.Struct, tag="Done"):
    reply: bytes


class Gathered(msgspec.Struct):
    progress: Progress
    answers: dict[str, Answer]
    """By provider. After one failure, others may be missing."""
