"""Apps and edge nodes of release 1, on today's platform and beside today's."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal

import pytest
import veilway

from infra.harness.edges import Edge
from infra.harness.operator import Operator, metric_at
from infra.reference.locate import RandomVenue
from infra.stack.process import wait_until
from tests.release import releases
from tests.release.releases import LEGS, NEW, OLD, TOTAL
from tests.support.meddling import relisted
from tests.support.rounds import LOG, SETTINGS, run_round


@pytest.fixture
def operator(embedded):
    with Operator(embedded) as tenant:
        yield tenant


def test_the_old_programs_are_old(operator):
    has_new_call = "hasattr(client, 'pin_provider')"
    assert NEW.app(operator)(has_new_call) and not OLD.app(operator)(has_new_call)


def test_an_old_app_locates_and_logs_in(operator):
    hall, app = releases.set_up(operator), OLD.app(operator)
    releases.prepare(app)
    assert [releases.locate(app, hall) for _ in range(2)] == [True, False]
    releases.enrol(app, operator)
    releases.log_in(app)


def test_a_tiled_venue_serves_an_old_app_and_that_app_once_it_upgrades(operator):
    hall, app = RandomVenue(points=60), OLD.app(operator)
    tiles = operator.put_tiled_venue("hall", hall)
    releases.prepare(app)
    assert [releases.locate(app, hall) for _ in range(2)] == [True, False]
    tiles.locate(operator.client().venue("hall"), hall)
    assert {one["kind"] for one in operator.call("GET", "/usage")} == {"link", "locate"}


def test_the_old_command_line_reads_a_tiled_venue_and_leaves_it_tiled(operator, tmp_path):
    operator.put_tiled_venue("hall", RandomVenue())
    (survey := tmp_path / "survey.csv").write_text("x,y,ap1,ap2\n0,0,-40,-80\n9,0,-80,-40\n")
    remote = ["hall", survey, "--url", operator.deployment.url, "--key", operator.key]
    for command in ("import", "evaluate"):
        subprocess.run([*OLD.program, "venue", command, *remote], check=True)
    stored = operator.call("GET", "/venues/hall")
    assert (stored["protocol"], stored["reference_points"]) == ("tiled", 2)


@pytest.mark.parametrize("rail", [OLD, NEW], ids=["old biller", "new biller"])
@pytest.mark.parametrize("bikes", [OLD, NEW], ids=["old node", "new node"])
def test_either_app_travels_with_any_nodes(operator, bikes, rail):
    bikes.node(operator, "bikes", 1)
    rail.node(operator, "rail", 2)
    for release in (OLD, NEW):
        releases.travel(app := release.app(operator), operator)
        other_trip = releases.invoice(app, LEGS[:1])
        assert isinstance(other_trip, veilway.ProviderError) == (rail is NEW)
    applied = app("client.quote(legs, bundle='rail').bundle_applied", legs=LEGS)
    assert applied is (True if rail is NEW else None)


def test_an_old_node_fails_only_the_itineraries_that_it_cannot_price(operator):
    OLD.node(operator, "bikes", 1)
    NEW.node(operator, "rail", 2)
    bike, walk = LEGS[0], {"mode": "walk", "minutes": 3}
    unknown, group = [bike | {"plan": "fly"}], [bike | {"passengers": 2}]
    *errors, priced = operator.client().compare_each([unknown, group, unknown, [walk, *LEGS]])
    assert [one.code for one in errors] == ["unknown-plan", "outdated", "unknown-plan"]
    assert priced.total == TOTAL


@pytest.mark.parametrize("bikes", [OLD, NEW], ids=["old node", "new node"])
def test_an_old_apps_invoice_is_settled_with_the_nodes_that_are_new(operator, bikes, veilway):
    nodes = {"bikes": bikes.node(operator, "bikes", 1), "rail": NEW.node(operator, "rail", 2)}
    assert releases.invoice(OLD.app(operator), LEGS).total == TOTAL
    biller, today = ["edge", "-c", nodes["rail"].config], datetime.now(UTC).date()
    listed = veilway(*biller, "invoices", "--from", today, "--to", today).output
    assert ("up to 3.30 USD can be in no statement" in listed) == (bikes is OLD)
    names = ["rail"] if bikes is OLD else list(nodes)
    for name in names:
        options = ["--out", name, "--at-least", 1]
        veilway("edge", "-c", nodes[name].config, "statement", "billed.json", *options)
    said = veilway(*biller, "reconcile", *names, fails=bikes is OLD).output
    assert ("1.10 USD was billed and is in no statement" in said) == (bikes is OLD)


def invite(host, invitation):
    """The host's later expressions find the session as `client.session`."""
    return host(f"setattr(client, 'session', client.{invitation}) or client.session.link")


@pytest.mark.parametrize("sides", [(NEW, OLD), (OLD, NEW)], ids=["old guest", "old host"])
def test_an_old_and_a_new_app_hold_sessions(operator, sides):
    host, guest = sides[0].app(operator, "host"), sides[1].app(operator, "guest")
    numbers = ["+12025550101", "+12025550102", "+12025550103"]
    books = numbers[:2], numbers[1:], numbers[1:2]
    cases = [
        ("invite_match(3)", "product", [1, 1, 0], [0, 1, 1], 1),
        ("invite_contacts(limit=4)", "common_numbers", *books),
        ("invite_contacts(limit=4, by_circuit=True)", "common_numbers", *books),
    ]
    with ThreadPoolExecutor(1) as pool:
        for invitation, call, ours, theirs, expected in cases:
            link = invite(host, invitation)
            hosted = pool.submit(host, f"client.session.{call}(own)", own=ours)
            result = guest(f"client.invitation(link).{call}(own)", link=link, own=theirs)
            assert result == hosted.result() == expected


def test_an_app_that_requires_post_quantum_keys_refuses_an_old_node_and_an_old_peer(operator):
    OLD.node(operator, "bikes", 1)
    NEW.node(operator, "rail", 2)
    strict = operator.client().require_post_quantum()
    with pytest.raises(veilway.ProviderError, match=r"bikes: .* no post-quantum key"):
        strict.quote(LEGS)
    assert strict.quote(LEGS[1:]).total == Decimal("2.20")

    link = invite(host := OLD.app(operator, "host"), "invite_match(1)")
    # Its hello stays at the relay after it has given up.
    alone = host("setattr(client.session, 'wait', 1) or client.session.product([1])")
    assert isinstance(alone, veilway.PeerLeftError)
    with pytest.raises(veilway.AbortedError, match="the host offers no post-quantum key"):
        strict.invitation(link).product([1])


def test_an_app_that_listed_an_old_node_follows_its_upgrade(operator):
    bikes, client = OLD.node(operator, "bikes", 1), operator.client()
    assert client.quote(LEGS[:1]).total == Decimal("1.10")
    bikes.process.stop()
    bikes.in_process(NEW.program)
    wait_until(lambda: bikes.published()["certificate"], "its certificate")
    for _ in range(2):
        assert client.quote(LEGS[:1]).total == Decimal("1.10")
    # One order is refused. The two that are priced tell of it.
    for when, count in [("now", 1), ("earlier", 2)]:
        assert metric_at(bikes.metrics_port, "veilway_edge_downgrades_total", when=when) == count


def test_old_and_new_nodes_pool_statistics(operator):
    for name, release in zip("abcd", (OLD, NEW, OLD, NEW), strict=True):
        Edge(operator, name, SETTINGS, trips_csv=LOG).in_process(release.program)
    result = run_round(operator, ["a", "b", "c", "d"])["result"]
    assert (result["trips"], result["seconds"]) == (16, 4 * 961)


def test_an_old_node_rotates_freely_and_is_protected_once_it_upgrades(operator):
    bikes = OLD.node(operator, "bikes", 1)
    NEW.node(operator, "rail", 2)
    first = bikes.published()
    assert operator.client().quote(LEGS).total == TOTAL
    subprocess.run([*OLD.program, "edge", "-c", bikes.config, "rotate"], check=True)
    wait_until(lambda: bikes.published()["signing_key"] != first["signing_key"], "the new key")
    assert operator.client().quote(LEGS).total == TOTAL

    pinned = operator.client("careful")
    pinned.pin_provider("bikes", bikes.published()["signing_key"])
    with pytest.raises(veilway.ProviderKeyError):
        pinned.quote(LEGS)

    bikes.process.stop()
    bikes.in_process(NEW.program)
    wait_until(lambda: bikes.published()["certificate"], "its certificate")
    assert pinned.quote(LEGS).total == operator.client().quote(LEGS).total == TOTAL
    with pytest.raises(veilway.ProviderKeyError):
        operator.client(**relisted(operator, bikes=first)).quote(LEGS)
