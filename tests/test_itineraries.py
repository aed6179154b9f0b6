"""A planner's itineraries: walks and groups, an outcome for each, and nodes that are gone."""

import random
from decimal import Decimal

import httpx
import pytest
import veilway
from veilway_core import quote
from veilway_core.providers import failure_reply
from veilway_edge.quote import answers

from infra.harness.edges import Edge, plans
from infra.harness.operator import metric_at
from infra.stack.process import wait_until
from tests.support.meddling import meddled, relisted

PRICES = {"bikes": 1, "rail": 2, "ferry": 4}
WALK = {"mode": "walk", "minutes": 4.5, "km": 0.3}
# Consecutive legs cost 1 together.
ONE_TICKET = "from veilway_edge import Fare\ndef price(legs, published):\n    return Fare(1)\n"


def ride(provider, minutes=10, **fields):
    return {"provider": provider, "plan": "ride", "minutes": minutes, "km": 2, **fields}


def outcomes(client, itineraries, **options):
    """Each total, or the provider and the code, or the error's type."""

    def outcome(one):
        if isinstance(one, veilway.ProviderError):
            return one.provider, one.code
        return one.total if isinstance(one, veilway.Quote) else type(one)

    return list(map(outcome, client.compare_each(itineraries, **options)))


def watched(operator, meddle=lambda reply: reply):
    """A client, and the providers that each of its requests for prices names."""
    asked = []

    def watch(request, reply):
        if not request.url.path.endswith("/price"):
            return reply
        asked.append([order.provider for order in quote.Request(request.content).step.orders])
        return meddle(reply)

    return operator.client(**meddled(operator, watch)), asked


@pytest.fixture
def edges(operator):
    settings = '[co2]\ngrams_per_km = 5\n[bundle]\npercent = 50\npartners = ["bikes"]'
    return {
        name: Edge(operator, name, settings, plans_json=plans(ride=price)).in_thread()
        for name, price in PRICES.items()
    }


def test_walks_are_free_count_in_time_and_distance_and_reach_nobody(operator, edges):
    settings = 'currency = "USD"\nhook = "hook.py:price"'
    Edge(operator, "bus", settings, hook_py=ONE_TICKET).in_thread()
    client, asked = watched(operator)
    assert client.quote([WALK, ride("bikes", passengers=3), WALK]) == veilway.Quote(
        Decimal("3.30"), "USD", False, 600 + 540, 2_600, 30
    )
    assert client.quote([ride("bus"), WALK, ride("bus")]).total == 1, "the walk is a transfer"
    assert client.quote([WALK, ride("bikes")] * 16).seconds == 16 * 870
    unmeasured = client.quote([{"mode": "car", "km": 9}, ride("bikes")])
    assert (unmeasured.seconds, unmeasured.metres, unmeasured.co2_grams) == (None, 11_000, None)

    asked.clear()
    assert client.quote([WALK]) == veilway.Quote(Decimal(0), "XXX", False, 270, 300, 0)
    assert asked == []
    for legs, cause in [
        ([{"minutes": 3}], "either a `provider` or a `mode`"),
        ([ride("bikes", mode="walk")], "either a `provider` or a `mode`"),
        ([ride("bikes", passengers=0)], "1 to 99 passengers"),
        ([WALK] * 49, "48 more with no provider"),
    ]:
        with pytest.raises(veilway.InvalidInputError, match=cause):
            client.quote(legs)
    with pytest.raises(veilway.InvalidInputError, match="nothing to bill"):
        client.invoice([WALK], billing="bikes", account="a", reference="r")


@pytest.mark.parametrize("flow", ["platform", "providers"])
def test_each_itinerary_gets_its_own_price_or_error(operator, edges, flow):
    draw, itineraries, expected = random.Random(flow), [], []
    for _ in range(40):
        names = draw.sample(sorted(PRICES), draw.randint(1, 3))
        legs = [ride(name, draw.randint(1, 50), passengers=draw.randint(1, 3)) for name in names]
        total = sum(
            (PRICES[one["provider"]] + Decimal(one["minutes"]) / 100) * one["passengers"]
            for one in legs
        )
        change, outcome = draw.choice(
            [
                *[({}, total)] * 3,
                ({"plan": "fly"}, (names[0], "unknown-plan")),
                ({"code": "guess"}, (names[0], "unknown-code")),
                ({"provider": "feed:F"}, veilway.NotFoundError),
                ({"km": -1}, veilway.InvalidInputError),
            ]
        )
        itineraries.append([WALK, legs[0] | change, *legs[1:]])
        expected.append(outcome)
    assert outcomes(operator.client(), itineraries, flow=flow) == expected


def test_a_provider_names_all_of_its_bad_itineraries_in_one_note_of_the_usual_size(operator, edges):
    sizes = []
    client, asked = watched(operator, lambda reply: sizes.append(len(reply.content)) or reply)
    bad, good = [ride("bikes", plan="fly")], [ride("rail")]
    *errors, priced = client.compare_each([bad] * 15 + [good])
    assert {str(one) for one in errors} == {"provider bikes: there is no plan fly"}
    assert (priced.total, asked) == (Decimal("2.10"), [["bikes", "rail"], ["rail"]])

    long = [ride("bikes", plan="é" * 120)]
    assert outcomes(client, [long] * 16) == [("bikes", "unknown-plan")] * 16
    assert len({sizes[0], *sizes[2:]}) == 1
    with pytest.raises(veilway.ProviderError, match="in itinerary 1, there is no plan fly"):
        client.compare([good, bad, bad])


def test_itineraries_that_share_no_request_are_priced_apart(operator, edges):
    Edge(operator, "metro", plans_json=plans("JPY", ride=300)).in_thread()
    client, both = operator.client(), [ride("bikes"), ride("rail")]
    itineraries = [both, [ride("metro")], [ride("rail")], [ride("bikes")], [WALK]]
    expected = [Decimal("1.60"), 300, Decimal("2.10"), Decimal("1.10"), 0]
    assert outcomes(client, itineraries, bundle="rail") == expected
    assert client.compare_each([]) == []
    with pytest.raises(veilway.InvalidInputError, match="up to 64"):
        client.compare_each([both] * 65)


def test_an_untrusted_deleted_or_old_provider_fails_only_its_own(operator, edges):
    client = operator.client(**relisted(operator, bikes={"certificate": ""}))
    client = client.without_post_quantum()
    client.providers()
    client.pin_provider("rail", edges["bikes"].published()["signing_key"])
    operator.call("DELETE", "/providers/ferry")
    itineraries = [[ride("bikes")], [ride("bikes", passengers=2)], [ride("rail")], [ride("ferry")]]
    assert outcomes(client, itineraries) == [
        Decimal("1.10"),
        ("bikes", "outdated"),
        ("rail", "key-changed"),
        veilway.NotFoundError,
    ]


def test_the_platform_cannot_list_a_provider_for_the_legs_that_have_none(operator, edges):
    def meddle(request, reply):
        paths.append(request.url.path)
        if not request.url.path.endswith("/catalogue"):
            return reply
        listing = reply.json()
        planted = listing["providers"][0] | {"certificate": ""}
        listing["providers"] += [
            planted | {"name": "agency:G:2"},
            planted | {"name": "", "certificate": "00"},
        ]
        return httpx.Response(200, json=listing)

    paths = []
    client = operator.client(**meddled(operator, meddle))
    itineraries = [[ride("agency:G:2")], [WALK, ride("rail")]]
    assert outcomes(client, itineraries) == [veilway.NotFoundError, Decimal("2.10")]
    assert paths[paths.index("/v1/catalogue") :] == ["/v1/catalogue", "/v1/quote/price"]


def test_nothing_is_asked_again_after_a_total_or_a_failure_of_no_leg(operator, edges, monkeypatch):
    itineraries = [[ride("bikes")], [ride("rail")]]
    client, asked = watched(operator, lambda _: httpx.Response(200, content=forged))
    forged = failure_reply("ferry", "silent", b"")
    assert outcomes(client, itineraries) == [("ferry", "silent")] * 2
    assert len(asked) == 1

    # As if the platform had shifted the total past the bound.
    slots = answers._slots
    monkeypatch.setattr(answers, "_slots", lambda *given: [600_000_000, *slots(*given)[1:]])
    client, asked = watched(operator)
    assert outcomes(client, itineraries) == [veilway.InvalidInputError] * 2
    assert len(asked) == 1


def test_a_node_that_is_gone_is_listed_so_and_not_waited_for(operator, edges):
    cab = Edge(operator, "cab", plans_json=plans(ride=5)).in_process()
    assert not cab.published()["is_gone"]
    cab.process.kill()
    wait_until(lambda: cab.published()["is_gone"], "the node to be missed")
    assert cab.published()["heard_at"] < edges["rail"].published()["heard_at"]

    # Nobody is asked: the other provider's node does no work for a quote that must fail.
    live = Edge(operator, "bus", plans_json=plans(ride=3)).in_process()
    client, itineraries = operator.client(), [[ride("bus"), ride("cab")], [ride("bus")]]
    assert outcomes(client, itineraries) == [("cab", "silent"), Decimal("3.10")]
    assert metric_at(live.metrics_port, "veilway_edge_tasks_total", outcome="ok", task="price") == 1

    cab.in_process()
    wait_until(lambda: not cab.published()["is_gone"], "the node to be back")
    assert outcomes(client, itineraries) == [Decimal("8.20"), Decimal("3.10")]
