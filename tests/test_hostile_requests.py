"""Requests that schemathesis makes from the OpenAPI document. `FUZZ_EXAMPLES` makes more."""

import os
import subprocess
import sys

import pytest

from infra.harness.operator import Operator, bearer
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.stack.process import DEADLINE_SECONDS
from tests.support.fixtures import fresh_settings

STEPS = "link|quote|meet|contacts|match|circuit|relay|jobs|catalogue|venues/.*/(l|plans)"
DEVICE_ROUTES = f"^/v1/({STEPS}|face)"
CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"
CONFIG = """
[parameters]
"path.venue" = "hall"
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx"]
"""


@pytest.fixture(scope="module")
def operator(servers, tmp_path_factory):
    """On PostgreSQL, which takes fewer values than SQLite does."""
    settings = {**fresh_settings(servers), "reply_wait_seconds": 0.3}
    with (
        Deployment(
            tmp_path_factory.mktemp("hostile"), settings, ["quick", "slow", "prepare"]
        ) as platform,
        Operator(platform) as tenant,
    ):
        tenant.put_venue("hall", RandomVenue())
        tenant.put_site("hall", [{"floor": "1"}])
        tenant.calibrate(FaceReference.random())
        tenant.client().venue("hall").prepare(1, batch=1)
        yield tenant


@pytest.mark.parametrize("caller", ["device", "provider", "administrator"])
def test_no_request_is_a_fault_of_ours(operator, caller, tmp_path):
    provider = operator.call("POST", "/keys", {"name": caller, "provider": "bikes"})["secret"]
    headers, routes = {
        "device": (bearer(operator.token()), ["--include-path-regex", DEVICE_ROUTES]),
        "provider": (bearer(provider), ["--include-path-regex", "^/v1/edge"]),
        # An issuer's address is fetched only for a token that names it, and none here does.
        "administrator": (
            operator.admin,
            [
                "--exclude-path-regex",
                f"^/v1/(edge|{STEPS})",
            ],
        ),
    }[caller]
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    more = os.environ.get("FUZZ_EXAMPLES")
    options = [
        "--checks",
        CHECKS,
        f"--request-timeout={DEADLINE_SECONDS}",
        "--suppress-health-check=too_slow",
        "--seed",
        "1",
        "--max-examples",
        more or "4",
        "--phases",
        "coverage,fuzzing" if more else "fuzzing",
    ]
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{operator.deployment.url}/v1/openapi.json",
        *routes,
        *options,
    ]
    command += [f"--header={name}: {value}" for name, value in headers.items()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and " generated" in done.stdout, done.stdout[-20_000:] + done.stderr
