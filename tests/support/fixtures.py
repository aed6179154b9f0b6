"""Fixtures for every test. Servers are real, on free ports, and start when first needed."""

import os
import secrets
import time
from pathlib import Path

import pytest
import structlog
from click.testing import CliRunner
from veilway import _client
from veilway_cli.root import cli
from veilway_platform.assembly import migrate, open_platform
from veilway_platform.jobs import Lane
from veilway_platform.settings import load_settings
from veilway_platform.store.schema import DAY

from infra.harness.operator import Operator
from infra.java import BRIEF
from infra.reference.locate import RandomVenue
from infra.stack.deployment import ROLES, Deployment
from infra.stack.process import DEADLINE_SECONDS, wait_until
from infra.stack.servers import temporary_servers
from tests.support.certificates import write_certificate

PLATFORMS = ["embedded", "distributed"]

# On a busy machine, the defaults would call a provider silent, defer a job or evict a worker.
UNHURRIED = {"provider_seconds": 15, "reply_wait_seconds": 20, "kafka_session_seconds": 60}

USUAL_SILENCE = _client.SILENCE

# Of the tests that count quotas, usage or reports by the day.
LONGEST_TEST_SECONDS = 180


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test of `deployment` counts as slow on the platform that its mark does not name."""
    for item in items:
        mark = item.get_closest_marker("platform")
        if mark and (mark.kwargs or len(mark.args) != 1 or mark.args[0] not in PLATFORMS):
            raise pytest.UsageError(f"{item.nodeid}: `platform` takes one of {PLATFORMS}")
        if "deployment" in item.fixturenames:
            if item.callspec.params["deployment"] != (mark.args[0] if mark else "embedded"):
                item.add_marker("slow")
        elif mark:
            raise pytest.UsageError(f"{item.nodeid}: `platform` needs the `deployment` fixture")


def pytest_configure(config):
    config.addinivalue_line("markers", "platform(name): where `make test` runs it, if not embedded")
    config.addinivalue_line("filterwarnings", "error::pytest.PytestUnknownMarkWarning")
    os.environ.setdefault("JAVA_TOOL_OPTIONS", BRIEF)
    os.environ["PYTHONPATH"] = str(Path(__file__).with_name("startup"))
    # On a busy machine, a client here would repeat a request or have its job deferred. Puppets,
    # which the tests of networks use, keep the real value.
    _client.SILENCE = DEADLINE_SECONDS
    structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())
    for name in [name for name in os.environ if name.startswith("VEILWAY_")]:
        if name != "VEILWAY_BIGNUM":
            del os.environ[name]


def fresh_settings(servers):
    return UNHURRIED | servers.settings(f"n{secrets.token_hex(4)}")


@pytest.fixture(autouse=True)
def within_one_day():
    """Quotas, usage and reports start afresh at midnight UTC, so no test starts just before it."""
    wait_until(lambda: DAY - time.time() % DAY > LONGEST_TEST_SECONDS, "the next UTC day")


@pytest.fixture(scope="session")
def kafka_login(tmp_path_factory):
    pem = write_certificate(tmp_path_factory.mktemp("tls") / "broker.pem")
    return {"pem": str(pem), "user": "veilway", "password": secrets.token_hex()}


@pytest.fixture(scope="session")
def servers(kafka_login):
    with temporary_servers(kafka_login) as running:
        yield running


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("embedded"), UNHURRIED | {"stack_low": 0}) as running:
        yield running


@pytest.fixture(scope="session")
def distributed(servers, tmp_path_factory):
    directory, roles = tmp_path_factory.mktemp("distributed"), ROLES[:-1]
    with Deployment(directory, fresh_settings(servers), roles) as running:
        yield running


@pytest.fixture(params=PLATFORMS)
def deployment(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def operator(deployment):
    with Operator(deployment) as tenant:
        yield tenant


@pytest.fixture
def hall(operator):
    reference = RandomVenue()
    operator.put_venue("hall", reference)
    return reference


@pytest.fixture(params=PLATFORMS)
def open_own_platform(request, tmp_path):
    """Opens a platform in this process, with no workers. Each call opens the same one again."""
    settings = {"data_dir": tmp_path, "master_key": "m" * 32}
    if request.param == "distributed":
        settings |= fresh_settings(request.getfixturevalue("servers"))

    def open_it(**overrides):
        platform = open_platform(load_settings(**settings | overrides))
        request.addfinalizer(platform.store.database.close)
        migrate(platform)
        return platform

    return open_it


@pytest.fixture
def patient_lanes(monkeypatch):
    """Else a quick job expires while its worker is still joining its group on a busy machine."""
    monkeypatch.setattr(Lane, "patience", DEADLINE_SECONDS)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def veilway(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)
    for name, value in UNHURRIED.items():
        monkeypatch.setenv(f"VEILWAY_{name.upper()}", str(value))
    monkeypatch.setattr("veilway_runtime.logs.configure_logs", lambda level: None)

    def run(*arguments, fails=False):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
