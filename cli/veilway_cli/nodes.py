"""Real edge nodes for a demo, each a `veilway edge` process."""

import os
import subprocess
import sys
import time

from veilway_edge.keys import add_key
from veilway_edge.provider import Loader, Provider
from veilway_files import InputError

from veilway_cli.providers.commands import issue_token
from veilway_cli.stage import Stage

_START_SECONDS = 600


def start_nodes(stage: Stage, settings: dict[str, str]) -> dict[str, Provider]:
    """Takes each provider's name and lines of configuration. Returns once all have connected."""
    loaded, running = {}, {}
    for name, lines in settings.items():
        folder = stage.folder()
        (config := folder / "edge.toml").write_text(
            f'url = "{stage.api.url}"\n{lines}', encoding="utf-8"
        )
        add_key(folder / "edge.keys")
        loaded[name] = Loader(config).load()
        environment = {**os.environ, "VEILWAY_EDGE_TOKEN": issue_token(stage.api, name)["secret"]}
        stage.cleanup.callback(stage.api.call, "DELETE", f"/providers/{name}")
        command = [sys.executable, "-m", "veilway_cli", "edge", "--config", str(config)]
        log = stage.cleanup.enter_context((folder / "log").open("w"))
        node = stage.cleanup.enter_context(subprocess.Popen(command, env=environment, stderr=log))
        stage.cleanup.callback(node.terminate)
        running[name] = node, folder / "log"

    end = time.monotonic() + _START_SECONDS
    while waiting := running.keys() - {
        one["name"] for one in stage.api.call("GET", "/providers").json()
    }:
        for node, said in map(running.__getitem__, waiting):
            if node.poll() is not None or time.monotonic() > end or "refuses" in said.read_text():
                raise InputError(f"an edge node did not connect: {said.read_text()[-500:]}")
        time.sleep(0.1)
    return loaded
