"""Veilway's own processes, as `veilway` commands."""

import os
import secrets
import subprocess
import sys
import urllib.request
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from infra.stack.process import HOST, Process, free_port, is_listening

VEILWAY = (sys.executable, "-m", "veilway_cli")
ROLES = ("quick", "slow", "prepare", "refill", "schedule")


class Deployment(ExitStack):
    """A gateway, and workers if `settings` name servers. They stop when this is closed."""

    def __init__(
        self,
        directory: Path,
        settings: Mapping[str, object],
        roles: Sequence[str] = (),
        port: int = 0,
        program: Sequence[str] = VEILWAY,
    ) -> None:
        super().__init__()
        self.directory, self._program = directory, program
        keys = {"master_key": secrets.token_hex(32), "admin_key": secrets.token_hex(32)}
        chosen = {"data_dir": directory / "data", **keys, **settings}
        self.settings = {name: str(value) for name, value in chosen.items()}
        self.environment = {
            **{
                name: value for name, value in os.environ.items() if not name.startswith("VEILWAY_")
            },
            **_variables(self.settings),
        }
        self.processes: dict[str, Process] = {}
        self.metrics_ports: dict[str, int] = {}
        self.callback(self._stop)
        if "kafka_servers" in settings:
            self.command("migrate")
        for role in roles:
            self.add_worker(role, role)
        self.url = self.add_gateway("gateway", port)
        for process in self.processes.values():
            process.start()

    def add_gateway(self, name: str, port: int = 0, **settings: object) -> str:
        """Starts a gateway with any settings of its own, and returns its URL once it is ready."""
        port = port or free_port()
        url = f"http://{HOST}:{port}"
        self._add(name, [*self._program, "serve", "--port", str(port)], url, **settings).start()
        return url

    def add_worker(self, name: str, role: str, program: Sequence[str] = ()) -> Process:
        worker = self._add(name, [*(program or self._program), "worker", role], None)
        worker.start(wait=False)
        return worker

    def command(self, *arguments: str | Path) -> str:
        """Runs a local `veilway` command, and returns what it prints."""
        done = subprocess.run(
            [*VEILWAY, *arguments], env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.strip()

    def _add(self, name: str, command: list[str], url: str | None, **settings: object) -> Process:
        port = self.metrics_ports[name] = free_port()
        self.processes[name] = Process(
            command,
            self.directory / f"logs/{name}.log",
            ready=lambda: _is_ready(url) if url else is_listening(port),
            env=self.environment | _variables({**settings, "metrics_port": port}),
        )
        return self.processes[name]

    def _stop(self) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(Process.stop, self.processes.values()))


def _variables(settings: Mapping[str, object]) -> dict[str, str]:
    return {f"VEILWAY_{name.upper()}": str(value) for name, value in settings.items()}


def _is_ready(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"{url}/readyz", timeout=60):
        return True
    return False
