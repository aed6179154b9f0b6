"""Providers' edge nodes for a tenant, as real processes or as threads of the caller."""

import json
import os
import threading
from collections.abc import Sequence
from typing import Any, Self

from veilway_edge.keys import add_key
from veilway_edge.node import Node

from infra.harness.operator import Operator
from infra.stack.deployment import VEILWAY
from infra.stack.process import Process, free_port, is_listening, wait_until


def plans(currency: str = "USD", **prices: float) -> str:
    """A GBFS file in which each plan has a base price, and costs a hundredth more each minute."""
    rate = {"start": 0, "interval": 1, "rate": 0.01}
    common = {"currency": currency, "is_taxable": False, "per_min_pricing": [rate]}
    listed = [{"plan_id": name, "name": name, "price": prices[name], **common} for name in prices]
    return json.dumps({"data": {"plans": listed}})


class Edge:
    def __init__(self, operator: Operator, name: str, settings: str = "", **files: str) -> None:
        """A keyword names a file: `plans_json` is plans.json, which is then the tariff."""
        self.name, self._operator = name, operator
        self.token = operator.call("POST", "/keys", {"name": name, "provider": name})["secret"]
        self.folder = operator.deployment.directory / f"edges/{operator.name}/{name}"
        self.folder.mkdir(parents=True)
        for file, content in files.items():
            (self.folder / file.replace("_", ".")).write_text(content)
        add_key(self.folder / "edge.keys")
        self.config = self.folder / "edge.toml"
        self.metrics_port: int | None = None
        self.configure(('tariff = "plans.json"\n' if "plans_json" in files else "") + settings)

    def configure(self, settings: str) -> None:
        head = (
            f'url = "{self._operator.deployment.url}"\ntoken = '
            f'"{self.token}"\nreload_seconds = 0.2\n'
        )
        self.config.write_text(head + settings)

    def in_thread(self) -> Self:
        self.node = Node(self.config)
        threading.Thread(target=self.node.run, daemon=True).start()
        self._operator.callback(self.node.stopping.set)
        return self._connected()

    def in_process(self, program: Sequence[str] = VEILWAY) -> Self:
        self.metrics_port = port = free_port()
        config = self.folder / f"{port}.toml"
        config.write_text(f"metrics_port = {port}\n{self.config.read_text()}")
        command = [*program, "edge", "-c", str(config)]
        self.log = self.folder / f"{port}.log"
        self.process = Process(
            command, self.log, ready=lambda: is_listening(port), env=dict(os.environ)
        )
        self._operator.callback(self.process.stop)
        self.process.start()
        return self._connected()

    def published(self) -> Any:
        """What the platform lists of this provider, or None."""
        listed = self._operator.call("GET", "/providers")
        return next((one for one in listed if one["name"] == self.name), None)

    def _connected(self) -> Self:
        wait_until(self.published, f"{self.name} to connect")
        return self
