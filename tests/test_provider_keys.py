"""Nobody but a provider can change its keys unnoticed: not a token's holder, nor the platform."""

import httpx
import pytest
import veilway
from veilway_core.providers import NodeKey
from veilway_edge.keys import add_key, read_certificate, read_keys
from veilway_files import InputError

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator, bearer
from infra.stack.process import wait_until
from tests.support.meddling import meddled, relisted

RIDE = [{"provider": "bikes", "plan": "ride", "minutes": 0}]
THIEF = NodeKey(bytes(32))
THIEFS_KEYS = {"encryption_key": THIEF.encryption_key.hex(), "signing_key": THIEF.signing_key.hex()}
CERTIFIED = {**THIEFS_KEYS, "certificate": THIEF.certify([]).hex()}
PROFILE = {**THIEFS_KEYS, "currency": "USD", "digits": 2, "catalogue": {}}


def start_bikes(operator, start=Edge.in_thread):
    settings = '[rates]\nco2 = 1\n[billing]\ndirectory = "invoices"'
    return start(Edge(operator, "bikes", settings, plans_json=plans(ride=1)))


def rotate(edge):
    add_key(path := edge.folder / "edge.keys")
    newest = read_keys(path)[0].signing_key.hex()
    wait_until(lambda: edge.published()["signing_key"] == newest, "the new key")
    return newest


def assert_refused(client):
    before = client.traffic.bytes_sent
    for call in (
        lambda: client.quote(RIDE),
        lambda: client.invoice(RIDE, billing="bikes", account="a", reference="r"),
        lambda: client.report("co2", {"bikes": 1}),
    ):
        with pytest.raises(veilway.ProviderKeyError) as raised:
            call()
        assert (raised.value.provider, raised.value.code) == ("bikes", "key-changed")
    assert client.traffic.bytes_sent == before


@pytest.fixture
def tenant(embedded):
    with Operator(embedded) as operator:
        yield operator


def test_a_providers_token_takes_the_providers_scope(tenant):
    for scopes, status in [(["keys"], 403), (["providers"], 403), (["keys", "providers"], 201)]:
        key = tenant.call("POST", "/keys", {"name": "-".join(scopes), "scopes": scopes})["secret"]
        wanted = {"name": "minted", "provider": "bikes"}
        assert tenant.http.post("/keys", json=wanted, headers=bearer(key)).status_code == status


@pytest.mark.parametrize(
    "back_end", [pytest.param("embedded", marks=pytest.mark.slow), "distributed"]
)
def test_a_token_alone_changes_no_keys_and_a_reset_needs_the_apps_consent(back_end, request):
    with Operator(request.getfixturevalue(back_end)) as operator:
        bikes = start_bikes(operator, Edge.in_process)
        own = bikes.published()
        assert operator.client().quote(RIDE).total == 1

        def put(path, document):
            response = operator.http.put(path, json=document, headers=bearer(bikes.token))
            return response.json()["code"] if response.is_error else None

        assert put("/edge/profile", PROFILE) == put("/edge/keys", CERTIFIED) == "key-changed"
        swapped = {name: own[name] for name in ("signing_key", "certificate")}
        assert put("/edge/keys", THIEFS_KEYS | swapped) == "invalid"
        reset = operator.http.delete("/providers/bikes/keys", headers=bearer(bikes.token))
        assert reset.status_code == 403 and bikes.published() == own

        # A node that still has its keys certifies them again.
        operator.call("DELETE", "/providers/bikes/keys")
        wait_until(lambda: bikes.published()["certificate"], "the certificate")

        add_key(fresh := bikes.folder / "fresh.keys")
        fresh.replace(bikes.folder / "edge.keys")
        wait_until(
            lambda: "provider reset bikes" in bikes.log.read_text(), "the node to be refused"
        )
        operator.deployment.command("provider", "reset", "bikes", "--tenant", operator.name)
        wait_until(lambda: bikes.published()["signing_key"] != own["signing_key"], "the new key")
        client = operator.client()
        assert_refused(client)
        client.pin_provider("bikes", bikes.published()["signing_key"].upper())
        assert client.quote(RIDE).total == operator.client("new").quote(RIDE).total == 1


def test_a_node_certifies_its_keys_again_while_its_files_do_not_load(tenant):
    bikes = start_bikes(tenant, Edge.in_process)
    (bikes.folder / "plans.json").write_text("{")
    wait_until(lambda: bikes.log.read_text().count("keeping the files") > 1, "failed reloads")
    tenant.call("DELETE", "/providers/bikes/keys")
    wait_until(lambda: bikes.published()["certificate"], "the certificate")


def test_a_call_that_starts_again_follows_a_rotation_that_another_saw(tenant):
    def meddle(request, response):
        if not request.url.path.endswith("/price") or rotated:
            return response
        rotated.append(rotate(bikes))
        tenant.client().quote(RIDE)
        return httpx.Response(410, json={"code": "void-entry", "detail": ""})

    bikes, rotated = start_bikes(tenant), []
    assert tenant.client(**meddled(tenant, meddle)).quote(RIDE).total == 1
    assert rotated


def test_a_device_takes_no_other_keys_from_the_platform(tenant):
    bikes = start_bikes(tenant)
    Edge(tenant, "rail", plans_json=plans(ride=2)).in_thread()
    first = bikes.published()
    rotate(bikes)
    assert tenant.client().quote(RIDE).total == 1
    for forged in [
        CERTIFIED,
        {**THIEFS_KEYS, "certificate": ""},
        {"encryption_key": THIEFS_KEYS["encryption_key"]},
        {"encryption_key": THIEFS_KEYS["encryption_key"], "certificate": ""},
        first,
    ]:
        client = tenant.client(**relisted(tenant, bikes=forged))
        assert_refused(client)
        assert client.quote([{**RIDE[0], "provider": "rail"}]).total == 2
    # So a gateway of release 1 lists it, during an upgrade.
    assert tenant.client(**relisted(tenant, bikes={"certificate": ""})).quote(RIDE).total == 1


def test_a_pin_holds_from_the_first_call_and_follows_rotations(tenant):
    bikes = start_bikes(tenant)
    first = bikes.published()
    for forged in (CERTIFIED, {"encryption_key": THIEFS_KEYS["encryption_key"], "certificate": ""}):
        client = tenant.client(**relisted(tenant, bikes=forged))
        client.pin_provider("bikes", first["signing_key"])
        assert_refused(client)

    stale = tenant.client()
    stale.providers()
    for _ in range(3):
        rotate(bikes)
    assert tenant.client().quote(RIDE).total == 1
    assert stale.quote(RIDE).total == 1
    # An app pins at each start, which must not bring a retired key back.
    client = tenant.client(**relisted(tenant, bikes=first))
    client.pin_provider("bikes", first["signing_key"])
    assert_refused(client)
    with pytest.raises(veilway.InvalidInputError, match="64 hexadecimal"):
        client.pin_provider("bikes", "9f2c")


def test_a_first_pin_brings_no_retired_key_back(tenant):
    bikes = start_bikes(tenant)
    first = bikes.published()
    rotate(bikes)
    assert tenant.client().quote(RIDE).total == 1
    client = tenant.client(**relisted(tenant, bikes=first))
    client.pin_provider("bikes", first["signing_key"])
    assert_refused(client)


def test_a_damaged_memory_is_no_first_use(tenant, tmp_path):
    key = start_bikes(tenant).published()["signing_key"]
    assert tenant.client(state_dir=tmp_path).quote(RIDE).total == 1
    (memory,) = tmp_path.glob("veilway/providers/*")
    memory.write_bytes(memory.read_bytes()[:-1])
    client = tenant.client(state_dir=tmp_path)
    with pytest.raises(veilway.StateError, match="pin that provider's key"):
        client.quote(RIDE)
    client.pin_provider("bikes", key)
    assert client.quote(RIDE).total == 1


def test_a_deleted_provider_can_come_back_with_other_keys(tenant):
    def certify(name, document):
        token = tenant.call("POST", "/keys", {"name": name, "provider": "bikes"})["secret"]
        tenant.call("PUT", "/edge/keys", document, bearer(token))

    certify("before", CERTIFIED)
    tenant.call("DELETE", "/providers/bikes")
    assert start_bikes(tenant).published()["certificate"]
    with pytest.raises(AssertionError, match="key-changed"):
        certify("after", CERTIFIED)
    with Operator(tenant.deployment) as rival:
        assert (
            rival.http.delete("/providers/bikes/keys", headers=bearer(rival.key)).status_code == 404
        )


def test_a_key_file_keeps_two_secrets_and_a_hundred_rotations(tenant, tmp_path):
    for _ in range(103):
        add_key(path := tmp_path / "edge.keys")
    key, _ = read_keys(path)
    assert len(path.read_text().splitlines()) == 102
    document = {
        "encryption_key": key.encryption_key.hex(),
        "signing_key": key.signing_key.hex(),
        "certificate": read_certificate(path, key).hex(),
    }
    tenant.call("PUT", "/edge/keys", document, bearer(Edge(tenant, "bikes").token))
    path.write_text(path.read_text()[:-21])
    with pytest.raises(InputError, match="damaged"):
        read_certificate(path, key)
