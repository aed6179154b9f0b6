"""Version 1's interfaces. A later version may add to these files, and never takes from them."""

import json
from pathlib import Path

import httpx

from tests.frozen.surface import api, surface

HERE = Path(__file__).parent


def test_every_public_name_is_still_there():
    assert set((HERE / "v1-names.txt").read_text().splitlines()) - set(surface()) == set()


def test_every_route_and_document_is_still_there(embedded):
    frozen, now = (
        json.loads((HERE / "v1-openapi.json").read_text()),
        httpx.get(f"{embedded.url}/v1/openapi.json").json(),
    )
    assert set(api(frozen)) - set(api(now)) == set()
    del now["paths"]["/v1/tokens"]
    assert set(api(frozen)) - set(api(now))
