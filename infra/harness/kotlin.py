"""A Kotlin device on the JVM, which runs the packaged jar."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any

import numpy as np

from infra.harness.operator import Operator
from infra.java import java
from infra.mobile.kotlin import PROJECT, REPOSITORY

DIED = object()


class Puppet:
    def __init__(
        self,
        operator: Operator,
        device: str = "kotlin",
        tokens: Sequence[str] = (),
        watched: bool = True,
        options: Sequence[str] = ("-XX:TieredStopAtLevel=1",),
    ) -> None:
        self.state = operator.deployment.directory / f"devices/{operator.name}/{device}"
        jar = next(REPOSITORY.glob("veilway/veilway/*/*.jar"))
        paths = f"{jar}:{PROJECT}/target/test-classes:{PROJECT}/target/dependency/*"
        own = [
            operator.deployment.url,
            str(self.state),
            "watched" if watched else "",
            *tokens,
            operator.token(device),
        ]
        command = [java(), *options, "-cp", paths, "veilway.PuppetKt", *own]
        self.process = operator.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        operator.callback(self.process.kill)

    def __call__(self, *words: object) -> Any:
        self.tell(*words)
        return self.answer()

    def tell(self, *words: object) -> None:
        print(*map(_text, words), sep="\t", file=self.process.stdin, flush=True)

    def answer(self) -> Any:
        """The JSON that the last command gave, or `DIED`."""
        assert self.process.stdout
        line = self.process.stdout.readline()
        return json.loads(line) if line else DIED


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}={number}" for key, number in value.items())
    return ",".join(map(str, value)) if isinstance(value, np.ndarray) else str(value)
