"""Quotes, invoices and reports through the SDK, HTTP and edge nodes, on both platforms."""

import json
from decimal import Decimal

import msgspec
import pytest
import veilway
from veilway_core import tasks
from veilway_edge.keys import add_key

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator, bearer, metric_at
from infra.harness.tapped import TappedDevice
from infra.stack.deployment import Deployment
from infra.stack.process import wait_until
from tests.support.fixtures import fresh_settings
from tests.support.meddling import relisted
from tests.support.wire import flip

SCHEMES, FLOWS = ["ckks", "bfv", "bgv"], ["platform", "providers"]
BIKE = {"provider": "bikes", "plan": "ride", "minutes": 11.5, "km": 3.2}
RAIL = {"provider": "rail", "plan": "ride", "minutes": 20, "km": 15}
BIKES = """
[co2]
grams_per_km = 5
[rates]
co2 = 100000
[[discounts]]
code = "Spring"
percent = 25
"""
TRAINS = """
[co2]
grams_per_km = 30.5
[rates]
co2 = 31
[bundle]
percent = 15
partners = ["bikes"]
[billing]
directory = "invoices"
"""
# A leg with a distance gets no price until the gate exists, and one with no minutes is a bug.
STALLING_HOOK = """
from pathlib import Path
from infra.stack.process import wait_until

def price(legs, published):
    if legs[0].km:
        wait_until(Path({gate!r}).exists, "the test to end")
    return published(legs) if legs[0].minutes else 1 / 0
"""


@pytest.fixture
def edges(operator):
    return (
        Edge(
            operator, "bikes", BIKES, plans_json=plans(ride=1, dear=5_000_000, half=50_000)
        ).in_thread(),
        Edge(
            operator, "rail", TRAINS, plans_json=plans(ride=2.38, dear=5_000_000, half=50_000)
        ).in_thread(),
    )


def refusal(call, *arguments, **options):
    with pytest.raises(veilway.ProviderError) as raised:
        call(*arguments, **options)
    return raised.value.provider, raised.value.code


@pytest.mark.platform("distributed")
def test_every_scheme_and_flow_gives_the_totals(operator, edges):
    client = operator.client()
    for scheme in SCHEMES:
        for flow in FLOWS:
            quote = client.quote([BIKE, RAIL], scheme=scheme, flow=flow)
            assert quote == veilway.Quote(Decimal("3.70"), "USD", False, 1_890, 18_200, 474)
            # 85% of 3.70 is 3.145, and half a cent is rounded up.
            bundled = client.quote([RAIL, BIKE], scheme=scheme, flow=flow, bundle="rail")
            assert (str(bundled.total), bundled.metres) == ("3.15", 18_200)
            assert (quote.bundle_applied, bundled.bundle_applied) == (None, True)
    alone = client.quote([RAIL], bundle="rail")
    assert (alone.total, alone.bundle_applied) == (Decimal("2.58"), False)
    no_offer = client.compare([[RAIL, BIKE]] * 16, bundle="bikes")[-1]
    assert (no_offer.total, no_offer.bundle_applied) == (Decimal("3.70"), False)
    (usage,) = operator.call("GET", "/usage")
    assert (usage["kind"], usage["transactions"]) == ("quote", 14)

    before = client.traffic
    coded, no_km = {**BIKE, "code": " spring"}, {"provider": "rail", "plan": "ride", "minutes": 0}
    quotes = client.compare([[BIKE], [coded, RAIL, BIKE], [BIKE, no_km], *[[RAIL] * 16] * 13])
    assert [str(one.total) for one in quotes[:4]] == ["1.12", "4.54", "3.50", "41.28"]
    assert (quotes[2].seconds, quotes[2].metres, quotes[2].co2_grams) == (690, None, None)
    assert client.traffic.round_trips == before.round_trips + 1

    assert client.providers() == [veilway.Provider(name, "USD") for name in ("bikes", "rail")]
    assert client.catalogue("rail").plans["ride"] == "ride" and client.venues() == []


@pytest.mark.parametrize("scheme", SCHEMES)
def test_amounts_are_exact_up_to_the_bound_and_refused_past_it(operator, edges, scheme):
    def legs(plan, minutes):
        return [
            {"provider": "bikes", "plan": plan, "minutes": 0},
            {"provider": "rail", "plan": plan, "minutes": minutes},
        ]

    client = operator.client()
    for plan, bundle, total in [("dear", None, 10_000_000), ("half", "bikes", 100_000)]:
        assert client.quote(legs(plan, 0), scheme=scheme, bundle=bundle).total == total
        with pytest.raises(veilway.InvalidInputError, match="the most that"):
            client.quote(legs(plan, 1), scheme=scheme, bundle=bundle)
        assert refusal(client.quote, legs(plan, 0)[:1] * 3, scheme=scheme, bundle=bundle) == (
            "bikes",
            "out-of-range",
        )


def test_what_cannot_be_priced_is_refused_by_name(operator, edges):
    Edge(operator, "ferry", plans_json=plans("JPY", ride=300)).in_thread()
    client, ferry = operator.client(), {"provider": "ferry", "plan": "ride", "minutes": 50}
    assert str(client.quote([ferry]).total) == "301"
    for flow in FLOWS:
        assert refusal(client.quote, [BIKE, {**RAIL, "plan": "x"}], flow=flow) == (
            "rail",
            "unknown-plan",
        )
    assert refusal(client.quote, [{**BIKE, "code": "guess"}, RAIL]) == ("bikes", "unknown-code")
    for legs, error, cause in [
        ([BIKE, ferry], veilway.InvalidInputError, "currencies cannot be mixed"),
        ([{**BIKE, "provider": "tram"}], veilway.NotFoundError, "no provider called tram"),
        ([{**BIKE, "minute": 3}], veilway.InvalidInputError, "unknown field `minute`"),
        ([{**BIKE, "km": -1}], veilway.InvalidInputError, "from 0"),
        ([{**BIKE, "km": float("nan")}], veilway.InvalidInputError, "numbers"),
        ([], veilway.InvalidInputError, "1 to 16 legs"),
    ]:
        with pytest.raises(error, match=cause):
            client.quote(legs)
    assert operator.usage("transactions") == 1


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.platform("distributed")
def test_an_invoice_is_recorded_once_and_a_report_is_one_sum(operator, edges, scheme):
    client, bill = operator.client(), {"account": "c-17", "reference": "trip 1", "scheme": scheme}
    for _ in range(2):
        assert client.invoice([BIKE, RAIL], billing="rail", **bill) == veilway.Receipt(
            Decimal("3.70"), "USD", False
        )
    (record,) = (json.loads(path.read_text()) for path in edges[1].folder.glob("invoices/*.json"))
    assert record.items() >= {"account": "c-17", "reference": "trip 1", "total": "3.70"}.items()
    assert refusal(client.invoice, [RAIL], billing="bikes", **bill) == ("bikes", "no-billing")
    assert refusal(client.invoice, [{**RAIL, "plan": "x"}], billing="rail", **bill) == (
        "rail",
        "unknown-plan",
    )

    client.report("co2", {"rail": 15, "bikes": 100_000}, scheme=scheme)
    client.report("co2", {"rail": 1, "bikes": 0}, scheme=scheme)
    (total,) = operator.call("GET", "/reports")
    assert (total["measure"], total["reports"], total["total"]) == ("co2", 2, 10**10 + 16 * 31)
    assert refusal(client.report, "noise", {"rail": 1}) == ("rail", "no-rate")
    assert operator.usage("transactions") == 4


@pytest.mark.platform("distributed")
def test_a_key_serves_one_total_and_bad_bytes_reach_no_provider(operator, edges):
    device = TappedDevice(operator, path="/v1/quote")
    device.client.quote([BIKE, RAIL])
    price = device.requests["price"]
    assert device.refusal("price", price) == "used-entry"
    assert device.refusal("price", flip(price, 40)) == "bad-message"
    assert device.refusal("price", price + bytes(1_500_000)) == "too-large"
    # A key that the orders were not sealed beside opens none of them.
    assert b"wrong-key" in device.post("price", flip(price, 16_540)).content
    for step in ("sum", "bill", "receipt", "forward"):
        assert device.refusal(step, price) == "not-found"

    report = device.hold("report", lambda _: device.client.report("co2", {"rail": 2}))
    assert [device.post("report", report).content for _ in range(2)] == [b"", b""]
    assert device.refusal("report", flip(report, -8)) == "used-entry"
    report = device.hold("report", lambda _: device.client.report("co2", {"rail": 2}))
    # A sum that makes no sense is not counted, and the device is not told.
    assert device.post("report", flip(report, -3)).content == b""
    assert [(one["reports"], one["total"]) for one in operator.call("GET", "/reports")] == [(1, 62)]


@pytest.mark.platform("distributed")
def test_a_provider_that_is_down_slow_or_broken_is_named(operator, edges, tmp_path):
    gate = tmp_path / "gate"
    operator.callback(gate.touch)
    hook = STALLING_HOOK.format(gate=str(gate))
    Edge(
        operator, "cab", 'hook = "hook.py:price"', plans_json=plans(ride=5), hook_py=hook
    ).in_thread()
    client, cab = operator.client(), {"provider": "cab", "plan": "ride", "minutes": 1, "km": 0}
    assert client.quote([BIKE, cab]).total == Decimal("6.13")
    assert refusal(client.quote, [BIKE, {**cab, "minutes": 0}]) == ("cab", "failed")
    assert refusal(client.quote, [BIKE, {**cab, "km": 8}, RAIL], flow="providers") == (
        "cab",
        "silent",
    )

    published = {name: edges[1].published()[name] for name in ("currency", "digits", "signing_key")}
    profile = {
        **published,
        "encryption_key": edges[0].published()["encryption_key"],
        "catalogue": {},
    }
    misled = operator.client("new", **relisted(operator, rail={**profile, "certificate": ""}))
    assert refusal(misled.quote, [BIKE, RAIL]) == ("rail", "wrong-key")

    ghost = Edge(operator, "ghost")
    operator.call("PUT", "/edge/profile", profile, bearer(ghost.token))
    assert refusal(client.quote, [BIKE, {"provider": "ghost"}]) == ("ghost", "silent")
    assert operator.usage("transactions") == 1


@pytest.mark.parametrize("flow", FLOWS)
@pytest.mark.parametrize("answer", [b"\xc1", msgspec.msgpack.encode(tasks.Answer([bytes(32_881)]))])
def test_a_providers_corrupt_answer_is_blamed_on_it(operator, edges, flow, answer):
    broken = Edge(operator, "cab")
    profile = {
        name: edges[0].published()[name]
        for name in ("currency", "digits", "signing_key", "encryption_key")
    }
    operator.call("PUT", "/edge/profile", {**profile, "catalogue": {}}, bearer(broken.token))

    def answer_it():
        task = wait_until(
            lambda: operator.http.get("/edge/tasks", headers=bearer(broken.token)).content, "a task"
        )
        task_id = msgspec.msgpack.decode(task)["id"]
        for token in (edges[0].token, broken.token):  # Another provider's answer goes nowhere.
            content = (
                answer
                if token == broken.token
                else msgspec.msgpack.encode(tasks.Answer(failure="failed"))
            )
            operator.http.put(f"/edge/tasks/{task_id}", content=content, headers=bearer(token))

    operator.in_background(answer_it)
    client = operator.client()
    assert refusal(client.quote, [BIKE, {"provider": "cab"}, RAIL], flow=flow) == (
        "cab",
        "malformed",
    )
    assert client.quote([BIKE, RAIL], flow=flow).total == Decimal("3.70")


@pytest.mark.platform("distributed")
def test_a_node_follows_its_files_and_rotates_its_key(operator, edges):
    client, bikes = operator.client(), edges[0]
    first_key = bikes.published()["encryption_key"]
    assert client.quote([BIKE]).total == Decimal("1.12")
    (bikes.folder / "plans.json").write_text("{ half a file")
    add_key(bikes.folder / "edge.keys")
    assert client.quote([BIKE]).total == Decimal("1.12")
    (bikes.folder / "plans.json").write_text(plans(ride=2))
    for rotations in range(2):  # After the second, the device's key is gone, and it asks again.
        wait_until(lambda key=first_key: bikes.published()["encryption_key"] != key, "a new key")
        assert client.quote([BIKE]).total == Decimal("2.12")
        first_key = bikes.published()["encryption_key"]
        if not rotations:
            add_key(bikes.folder / "edge.keys")


def test_replicas_share_the_work_across_gateways_and_reconnect(servers, tmp_path):
    distributed = Deployment(tmp_path, fresh_settings(servers), ["quick"])
    with distributed, Operator(distributed) as operator:
        edge = Edge(operator, "bikes", plans_json=plans(ride=1))
        first, second = edge.in_process().process, edge.in_process().process
        url = distributed.add_gateway("second")
        client = operator.client(url=url)
        first.kill()
        assert client.quote([BIKE]).total == Decimal("1.12")
        distributed.processes["gateway"].kill()
        distributed.processes["gateway"].start()

        port = edge.metrics_port
        wait_until(lambda: metric_at(port, "veilway_edge_connected") == 1, "it to reconnect")

        def priced():
            return metric_at(port, "veilway_edge_tasks_total", outcome="ok", task="price")

        def is_priced_once():
            before = priced()
            assert client.quote([BIKE]).total == Decimal("1.12")
            return priced() == before + 1

        # A task whose answer is late is offered a second time.
        wait_until(is_priced_once, "a quote that takes one task")
        second.stop()
        assert edge.token not in edge.log.read_text()


def test_the_demo_prices_its_sample_trip(veilway):
    assert "That equals the price in the clear" in veilway("demo", "quote").output


def test_the_demo_prices_a_walk_and_a_group_on_a_vehicle_type(veilway, tmp_path):
    kind = {"form_factor": "bicycle", "propulsion_type": "human", "default_pricing_plan_id": "b"}
    types = {"data": {"vehicle_types": [{"vehicle_type_id": 7, **kind}]}}
    ride = {"vehicle_type": 7, "minutes": 10, "passengers": 2}
    files = {"tariff": "plans.json", "vehicle_types": "types.json"}
    trip = {"legs": [{"mode": "walk", "minutes": 4}, ride | files]}
    (tmp_path / "plans.json").write_text(plans(a=1, b=2))
    for name, document in [("types", types), ("trip", trip)]:
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    priced = json.loads(veilway("demo", "quote", "--trip", "trip.json", "--json").stdout)
    assert (priced["total"], priced["seconds"]) == ("4.20", 840)
