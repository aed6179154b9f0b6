"""A platform on servers of its own, with devices and an operator at work throughout each test."""

import itertools
import json
import sys
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import veilway

from infra.harness.operator import Operator, bearer
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.stack.postgresql import Postgresql
from infra.stack.process import wait_until
from infra.stack.servers import temporary_servers

RIGGED = (sys.executable, str(Path(__file__).with_name("rigged_worker.py")))
WORKERS = {"quick-1": "quick", "quick-2": "quick", "prepare": "prepare"}


class Site:
    def __init__(self, servers, directory):
        self.servers, self.rig = servers, directory / "rig"
        self.rig.mkdir()
        settings = servers.settings("faults")
        self.standby = Postgresql(
            servers.directory / "standby", directory / "logs/standby.log", servers.postgresql
        )
        servers.callback(self.standby.stop)
        self.standby.start()
        settings |= {
            "database_url": servers.postgresql.url("faults", self.standby),
            "kafka_session_seconds": 6,
            "reply_wait_seconds": 2,
            "log_level": "debug",
        }
        self.deployment = servers.enter_context(Deployment(directory, settings, ["refill"]))
        for name, role in WORKERS.items():
            self.deployment.add_worker(name, role, RIGGED)
        # The first gateway soon defers a job. The second holds its request for as long as it may.
        second = self.deployment.add_gateway("gateway-2", reply_wait_seconds=25)
        self.urls = [self.deployment.url, second]

    def revive(self):
        for process in self.deployment.processes.values():
            process.start(wait=False)
        for process in self.deployment.processes.values():
            process.start()

    def workers(self, state):
        """Those that report being `assigned` partitions, `waiting` at the gate, or `stopping`."""
        workers = (self.deployment.processes[name] for name in WORKERS)
        return [one for one in workers if (self.rig / f"{state}-{one.pid}").exists()]

    def waiting(self, count=1):
        """The workers that hold a claimed and computed release in the venue called `gated`."""
        wait_until(lambda: len(self.workers("waiting")) >= count, "a job to reach the gate")
        return self.workers("waiting")

    def open_gate(self):
        (self.rig / "go").touch()

    def sql(self, statement):
        return self.servers.postgresql.sql(statement, "faults")

    def assert_no_entry_served_two_requests(self):
        requests = defaultdict(set)
        for line in (self.rig / "audit").read_text().splitlines():
            secret, step, request = json.loads(line)
            requests[secret, step].add(request)
        assert max(map(len, requests.values())) == 1


class Crowd:
    """Two phones on two gateways, and an operator that keeps writing."""

    def __init__(self, site, operator):
        self.operator, self.stopping = operator, threading.Event()
        self.has_lost_history = False
        self._outcomes, self._acknowledged = [[], []], []
        operator.put_venue("hall", RandomVenue())
        clients = [
            operator.client(f"walker-{n}", url, patience=45) for n, url in enumerate(site.urls)
        ]
        self._pool = ThreadPoolExecutor(3)
        self._tasks = [
            self._pool.submit(self._walk, *pair)
            for pair in zip(clients, self._outcomes, strict=True)
        ]
        self._tasks.append(self._pool.submit(self._write))

    def make_progress(self):
        """Waits until each phone has had a new fix of each kind."""
        marks = [len(outcomes) for outcomes in self._outcomes]

        def done():
            for task in self._tasks:
                assert not task.done(), task.exception()
            return all(
                {"stocked", "direct"} <= set(seen[mark:])
                for seen, mark in zip(self._outcomes, marks, strict=True)
            )

        wait_until(done, "fixes")

    def stop(self):
        self.stopping.set()
        self._pool.shutdown()

    def check(self):
        for task in self._tasks:
            task.result()
        if not self.has_lost_history:
            counts = Counter(itertools.chain(*self._outcomes))
            fixes = counts["stocked"] + counts["direct"]
            # A call that gave up may have had its fix computed all the same.
            assert fixes <= self.operator.usage("transactions") <= fixes + counts["unavailable"]
            stored = {key["name"] for key in self.operator.call("GET", "/keys")}
            assert self._acknowledged and stored >= set(self._acknowledged)

    def _walk(self, client, outcomes):
        reference, venue = RandomVenue(), client.venue("hall")
        for turn in itertools.count():
            if self.stopping.wait(0.2):
                return
            try:
                if turn % 3 == 0:
                    venue.prepare(1, batch=8)
                outcomes.append("stocked" if reference.locate(venue).stocked else "direct")
            except veilway.UnavailableError:
                outcomes.append("unavailable")

    def _write(self):
        for name in (f"key-{number}" for number in itertools.count()):
            if self.stopping.wait(0.2):
                return
            try:
                key = {"name": name, "provider": "p"}
                reply = self.operator.http.post(
                    "/keys", json=key, headers=bearer(self.operator.key)
                )
            except httpx.TransportError:
                continue
            if reply.is_success:
                self._acknowledged.append(name)
            else:
                assert reply.status_code == 503 and reply.headers["Retry-After"], reply.text


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with temporary_servers() as servers:
        yield Site(servers, tmp_path_factory.mktemp("faults"))


@pytest.fixture
def crowd(site):
    """After each test: fixes go on, all were right, nothing was lost, and usage adds up."""
    for mark in [*site.rig.glob("waiting-*"), *site.rig.glob("go")]:
        mark.unlink()
    site.revive()
    # A worker at the gate holds up its group, so that no other could join it.
    wait_until(lambda: len(site.workers("assigned")) == len(WORKERS), "each worker's partitions")
    with Operator(site.deployment) as operator:
        crowd = Crowd(site, operator)
        try:
            crowd.make_progress()
            yield crowd
            site.open_gate()
            site.revive()
            crowd.make_progress()
        finally:
            site.open_gate()
            crowd.stop()
        crowd.check()
    site.assert_no_entry_served_two_requests()


@pytest.fixture
def tenant(site, crowd):
    """A second tenant, for the test's own calls."""
    with Operator(site.deployment) as operator:
        yield operator
