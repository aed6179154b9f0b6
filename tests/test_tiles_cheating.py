"""Devices that reuse tickets, or that probe their link's offset."""

from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest
from veilway_core import ProtocolError
from veilway_platform.assembly import open_platform
from veilway_platform.jobs import Device, Job
from veilway_platform.locate.steps import QUERY
from veilway_platform.settings import load_settings
from veilway_workers.locate import Locate
from veilway_workers.work import Work

from infra.harness.tapped import TappedDevice
from infra.reference.locate import RandomVenue
from tests.support.wire import ENTRY, FIELDS, LINK, NUMBER, flip, splice

pytestmark = pytest.mark.platform("distributed")

UNVERIFIED = {"verify_signature": False}


class Cheat(TappedDevice):
    """It has a link, and a venue for each query that it wants to hold at once."""

    def __init__(self, operator, name="phone"):
        super().__init__(operator, "0", name)
        self.operator, self.hall = operator, RandomVenue()
        self.tiles = operator.put_tiled_venue("0", self.hall)
        self.tiles.locate(self.venue, self.hall)

    def query(self, venue=0):
        """An honest query with the link's next number, which is not sent."""
        self.operator.put_tiled_venue(str(venue), self.hall)
        scan = self.hall.scan(self.hall.listen())
        return self.hold("query", lambda _: self.client.venue(str(venue)).locate(scan))

    def send(self, query, venue=0):
        """The refusal's code, or `ok`."""
        reply = self.post("query", query, path=f"/v1/venues/{venue}/locate")
        return "ok" if reply.is_success else reply.json()["code"]

    def send_to_a_worker_that_dies(self, query, venue=0):
        """The worker gets through the check, and writes nothing after it."""
        platform = open_platform(load_settings(**self.operator.deployment.settings))
        device = Device(self.operator.name, jwt.decode(self.token, options=UNVERIFIED)["sub"])
        try:
            Locate().answer(Work(platform, Job.create(device, QUERY, str(venue), query, None)))
        finally:
            platform.store.database.close()

    def recovers_with_a_new_link(self):
        del self.requests["set-up"]
        self.tiles.locate(self.venue, self.hall)
        return "set-up" in self.requests


@pytest.fixture
def cheat(operator):
    return Cheat(operator)


def test_a_ticket_answers_one_query_and_repeats_that_answer(cheat):
    first, answer = cheat.requests["query"], cheat.replies["query"]
    assert cheat.post("query", first).content == answer
    second = cheat.query()
    assert cheat.send(flip(first, FIELDS + 100)) == "used-entry"
    assert cheat.send(splice(second, FIELDS, first[ENTRY])) == "used-entry"
    assert cheat.send(second) == "ok"
    assert cheat.operator.usage("transactions") == 1 + 2


def test_of_racing_queries_on_one_ticket_one_is_answered(cheat):
    query = cheat.query()
    rivals = [flip(query, FIELDS + 100 + at) for at in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(cheat.send, rivals)) == ["ok"] + ["used-entry"] * 5


def test_a_new_ticket_voids_the_open_one(cheat):
    older, newer = cheat.query(), cheat.query()
    assert (cheat.send(older), cheat.send(newer)) == ("void-entry", "ok")


def test_a_ticket_serves_no_other_map_device_or_protocol(cheat, operator):
    old, elsewhere = cheat.query(), cheat.query(1)
    assert cheat.send(splice(elsewhere, FIELDS, old[ENTRY]), 1) == "void-entry"
    assert cheat.refusal("query", old, token=operator.token("other")) == "void-entry"
    as_shares = old[: FIELDS - 1] + b"\x01" + old[ENTRY] + b"\x00"
    assert cheat.refusal("shares", as_shares) == "void-entry"

    cheat.hall = RandomVenue(seed=1)
    operator.put_tiled_venue("0", cheat.hall)
    assert cheat.send(old) == "stale-map"
    version = bytes.fromhex(operator.call("GET", "/venues/0")["version"])
    assert cheat.send(splice(old, 1, version)) == "void-entry"


def test_a_link_serves_its_own_device_and_only_rising_numbers(cheat, operator):
    early, late, far = cheat.query(), cheat.query(1), cheat.query(2)
    theirs = Cheat(operator, "other").query()
    assert cheat.send(splice(early, LINK.start, theirs[LINK])) == "void-link"
    assert (cheat.send(late, 1), cheat.send(early)) == ("ok", "void-link")
    assert (late[NUMBER], far[NUMBER]) == (3, 4)
    assert cheat.send(splice(far, NUMBER, b"\x03"), 2) == "void-link"
    too_far = far[:NUMBER] + bytes([128 + (3 + 257) % 128, 2]) + far[NUMBER + 1 :]
    assert (cheat.send(too_far, 2), cheat.send(far, 2)) == ("void-link", "ok")


def test_a_failed_check_closes_the_link_even_to_a_replayed_set_up(cheat):
    probe, honest = flip(cheat.query(), -100), cheat.query(1)
    assert "consistency check" in cheat.post("query", probe).json()["detail"]
    assert cheat.send(honest, 1) == "void-link"
    set_up = cheat.requests["set-up"]
    assert cheat.post("set-up", set_up, path="/v1/link").is_success
    assert cheat.refusal("set-up", flip(set_up, -1), path="/v1/link") == "used-entry"
    assert cheat.send(honest, 1) == "void-link"
    assert cheat.recovers_with_a_new_link()


def test_a_crash_cannot_lose_a_failed_check(cheat):
    probe, honest = flip(cheat.query(), -100), cheat.query(1)
    with pytest.raises(ProtocolError, match="consistency check"):
        cheat.send_to_a_worker_that_dies(probe)
    assert cheat.send(honest, 1) == "void-link"
    assert cheat.send(probe) == "bad-message"
    assert cheat.send(honest, 1) == "void-link"


def test_a_link_has_one_check_at_a_time_and_a_redelivery_finishes_it(cheat):
    first, second = cheat.query(), cheat.query(1)
    cheat.send_to_a_worker_that_dies(first)
    assert cheat.send(second, 1) == "void-link"
    assert (cheat.send(first), cheat.send(second, 1)) == ("ok", "ok")


def test_of_parallel_probes_one_is_checked(cheat):
    probes = [flip(cheat.query(venue), -100) for venue in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(cheat.send, probes, range(6))) == ["bad-message"] + ["void-link"] * 5


def test_a_request_that_is_abandoned_in_its_check_costs_a_new_link(cheat):
    cheat.send_to_a_worker_that_dies(cheat.query())
    assert cheat.recovers_with_a_new_link()


def test_a_venue_without_tiles_issues_no_ticket(cheat, operator):
    version = bytes.fromhex(operator.put_venue("exact", cheat.hall)["version"])
    request = splice(cheat.requests["ticket"], 1, version)
    assert cheat.refusal("ticket", request, path="/v1/venues/exact/locate") == "bad-message"
