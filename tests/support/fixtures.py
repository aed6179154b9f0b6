"""Fixtures for every test. Servers are real, on free ports, and start when first needed."""

import os
import secrets
from collections import Counter

import pytest
import structlog
from click.testing import CliRunner
from veilway_cli.root import cli
from veilway_platform.assembly import migrate, open_platform
from veilway_platform.settings import load_settings

from infra.stack.deployment import ROLES, Deployment
from infra.stack.servers import temporary_servers
from tests.support.certificates import write_certificate
from tests.support.operator import Operator

pytest.register_assert_rewrite("tests.support.reference", "tests.support.wire")

BACK_ENDS = ["embedded", "distributed"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests take turns at which platform they count as slow on."""
    turns = Counter()
    for item in items:
        if back_end := hasattr(item, "callspec") and item.callspec.params.get("deployment"):
            if back_end == BACK_ENDS[turns[item.path, back_end] % 2]:
                item.add_marker("slow")
            turns[item.path, back_end] += 1


def pytest_configure():
    # No Java here lives long enough to repay its optimising compiler.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
    structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())
    for name in [name for name in os.environ if name.startswith("VEILWAY_")]:
        if name != "VEILWAY_BIGNUM":
            del os.environ[name]


def fresh_settings(servers):
    return servers.settings(f"n{secrets.token_hex(4)}")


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
    with Deployment(tmp_path_factory.mktemp("embedded"), {"stack_low": 0}) as running:
        yield running


@pytest.fixture(scope="session")
def distributed(servers, tmp_path_factory):
    directory, roles = tmp_path_factory.mktemp("distributed"), ROLES[:-1]
    with Deployment(directory, fresh_settings(servers), roles) as running:
        yield running


@pytest.fixture(params=BACK_ENDS)
def deployment(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def operator(deployment):
    with Operator(deployment) as tenant:
        yield tenant


@pytest.fixture(params=BACK_ENDS)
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
def veilway(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("veilway_core.logs.configure_logs", lambda level: None)

    def run(*arguments, fails=False):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
