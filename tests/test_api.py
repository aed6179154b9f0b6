"""The API's conventions: problems, limits, idempotency keys, usage and metrics."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest

from infra.harness.operator import bearer, metric
from infra.harness.tapped import TappedDevice
from infra.reference.locate import RandomVenue
from infra.stack.process import wait_until
from tests.support.wire import flip


@pytest.mark.platform("distributed")
def test_every_kind_of_error_is_a_problem_document(operator):
    send, headers = operator.http.request, bearer(operator.key)
    as_json = {**headers, "Content-Type": "application/json"}
    for status, response in [
        (401, send("GET", "/venues")),
        (404, send("GET", "/nothing")),
        (405, send("PATCH", "/venues", headers=headers)),
        (409, send("POST", "/keys", json={"name": "first", "scopes": ["keys"]}, headers=headers)),
        (413, send("POST", "/tokens", json={"device": "x" * 20_000}, headers=headers)),
        (422, send("POST", "/tokens", content=b"{", headers=as_json)),
        (422, send("POST", "/tokens", content=b"\xff", headers=as_json)),
        (
            422,
            send("POST", "/tokens", content=rb'{"device": "\ud800", "\ud800": 1}', headers=as_json),
        ),
        (422, send("POST", "/tokens", json={"device": "secret\0"}, headers=headers)),
        (422, send("GET", "/usage?from=2026-02-02&to=2026-02-01", headers=headers)),
    ]:
        problem = response.json()
        assert response.headers["Content-Type"] == "application/problem+json"
        assert response.status_code == problem["status"] == status
        assert problem["type"] == f"urn:veilway:problem:{problem['code']}"
        assert problem["title"] and "secret" not in problem["detail"]


def test_a_body_with_no_length_is_cut_off_at_the_limit(operator):
    chunks = (bytes(600) for _ in range(3))
    reply = operator.http.post(
        "/venues/hall/locate/open", content=chunks, headers=bearer(operator.token())
    )
    assert (reply.status_code, reply.json()["detail"]) == (
        413,
        "this route takes at most 1000 bytes",
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"values": [16], "columns": [0]}, "reference_points.0.values.0"),
        ({"values": [1], "columns": [12]}, "the map's columns"),
        ({"values": [1, 1], "columns": [1, 1]}, "rising"),
        ({"values": [15] * 10, "columns": list(range(10))}, "squared length"),
        ({"values": [1]}, "one value per column"),
        ({"x": float("nan")}, "reference_points.0.x"),
    ],
)
def test_a_bad_map_changes_nothing(operator, change, cause):
    before, document = operator.put_venue("hall", RandomVenue()), RandomVenue(seed=1).document()
    document["reference_points"][0] |= change
    reply = operator.http.put(
        "/venues/hall", content=json.dumps(document), headers=bearer(operator.key)
    )
    assert reply.status_code == 422 and cause in reply.json()["detail"]
    assert operator.call("GET", "/venues") == [before]


@pytest.mark.platform("distributed")
def test_an_idempotency_key_is_bound_to_one_request_and_counted_once(operator):
    reference = RandomVenue()
    operator.put_venue("hall", reference)
    device = TappedDevice(operator)
    request = device.hold("open", reference.locate)
    replies = [device.post("open", request, key="k").content for _ in range(3)]
    assert len(set(replies)) == 1
    assert device.refusal("open", flip(request, -1), key="k") == "idempotency-key-reused"
    assert (operator.usage("bytes_in"), operator.usage("bytes_out")) == (
        len(request),
        len(replies[0]),
    )


def test_a_token_expires(operator):
    operator.put_venue("hall", RandomVenue())
    brief = operator.call("POST", "/tokens", {"device": "phone", "seconds": 2})
    token, lasting = bearer(brief["token"]), bearer(operator.token())
    expiry = datetime.fromisoformat(brief["expires_at"])
    assert expiry <= datetime.now(UTC) + timedelta(seconds=2)
    wait_until(lambda: datetime.now(UTC) >= expiry, "the stated expiry")
    assert operator.http.get("/venues/hall/layout", headers=lasting).status_code == 200
    assert (
        operator.http.get("/venues/hall/layout", headers=token).json()["detail"]
        == "the token has expired"
    )


@pytest.mark.platform("distributed")
def test_usage_and_metrics_agree_with_what_the_device_saw(operator):
    reference, deployment = RandomVenue(), operator.deployment
    operator.put_venue("hall", reference)
    client = operator.client()
    client.venue("hall").prepare(0)
    layout = client.traffic.bytes_received
    client.venue("hall").prepare(2, batch=2)
    for _ in range(3):
        reference.locate(client.venue("hall"))

    def scraped(name, **labels):
        processes = deployment.processes
        return sum(
            metric(deployment, one, name, tenant=operator.name, **labels) for one in processes
        )

    wait_until(
        lambda: scraped("veilway_cost_dollars_total") == pytest.approx(operator.usage("cost")),
        "metrics",
    )
    [total] = operator.call("GET", "/usage")
    assert (total["kind"], total["transactions"]) == ("locate", 3)
    assert total["bytes_in"] == client.traffic.bytes_sent
    assert (
        total["bytes_out"]
        == client.traffic.bytes_received - layout
        == scraped("veilway_bytes_total", direction="out")
    )
    priced = total["cpu_seconds"] / 3600 * 0.0625 + total["bytes_out"] / 1e9 * 0.09
    assert total["cost"] == pytest.approx(priced)
    assert 0 < total["preparation_cost"] < total["cost"]
    assert scraped("veilway_transactions_total") == 3
    assert (
        metric(deployment, "gateway", "veilway_request_seconds_count", route="locate_release") >= 3
    )

    table = operator.http.get("/usage?format=csv", headers=bearer(operator.key)).text
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["tenant"], row["transactions"]) == (operator.name, "3")
    assert operator.call("GET", "/usage?from=2001-01-01&to=2001-01-31") == []
