"""The venue, faces and providers of a load test. Every process derives the same from seeds."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import httpx
from veilway_edge.keys import add_key

from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.reference.tiles import TiledReference

NAME = "loadtest"
TILED_NAME = "loadtest-tiled"
FARES = {
    "loadtest-bikes": (Decimal("1.00"), Decimal("0.19")),
    "loadtest-rail": (Decimal("2.40"), Decimal("0.02")),
}
"""Each provider's base price, and its price for each minute."""


@cache
def venue() -> Any:
    """At the positioning paper's size."""
    return RandomVenue(points=505, access_points=241, heard=0.2)


@cache
def faces() -> Any:
    return FaceReference.random()


class Backend:
    """The operator, and the app's backend."""

    def __init__(self, url: str) -> None:
        if not (key := os.environ.get("VEILWAY_KEY")):
            raise SystemExit("Set VEILWAY_KEY to an operator key with every scope.")
        self.url, tenant = url.rstrip("/"), os.environ.get("VEILWAY_TENANT")
        headers = {
            "Authorization": f"Bearer {key}",
            **({"Veilway-Tenant": tenant} if tenant else {}),
        }
        self._http = httpx.Client(base_url=f"{self.url}/v1", headers=headers, timeout=120)

    def call(self, method: str, path: str, body: object = None) -> Any:
        response = self._http.request(method, path, json=body).raise_for_status()
        return response.json() if response.content else None

    def token(self, device: str) -> str:
        return str(self.call("POST", "/tokens", {"device": device, "seconds": 3_600})["token"])

    @cached_property
    def tiles(self) -> TiledReference:
        return TiledReference(self.call("GET", f"/venues/{TILED_NAME}/map?tiles=true"))

    def grant(self, device: str, action: str) -> str:
        return str(
            self.call("POST", "/face/grants", {"user": device, "device": device, "action": action})[
                "grant"
            ]
        )


def set_up(backend: Backend, stack: ExitStack) -> None:
    """Stores the venues and the calibration, and runs each provider's node until `stack` closes."""
    backend.call("PUT", f"/venues/{NAME}", venue().document())
    backend.call("PUT", f"/venues/{TILED_NAME}", venue().document() | {"protocol": "tiled"})
    backend.call("PUT", f"/face/calibrations/{NAME}", faces().document())
    for name, (base, rate) in FARES.items():
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        by_minute = [{"start": 0, "interval": 1, "rate": str(rate)}]
        plan = {
            "plan_id": "ride",
            "name": "Ride",
            "currency": "USD",
            "price": str(base),
            "is_taxable": False,
            "per_min_pricing": by_minute,
        }
        (folder / "plans.json").write_text(json.dumps({"data": {"plans": [plan]}}))
        token = backend.call(
            "POST", "/keys", {"name": f"{name}-{time.time_ns()}", "provider": name}
        )["secret"]
        (folder / "edge.toml").write_text(
            f'url = "{backend.url}"\ntoken = "{token}"\ntariff = "plans.json"'
        )
        add_key(folder / "edge.keys")
        stack.callback(backend.call, "DELETE", f"/providers/{name}")
        node = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "veilway_cli", "edge"], cwd=folder, stderr=subprocess.PIPE
            )
        )
        stack.callback(node.terminate)
        assert node.stderr
        if b'"connected"' not in (said := node.stderr.readline()):
            raise SystemExit(f"An edge node did not connect: {said.decode()}")
