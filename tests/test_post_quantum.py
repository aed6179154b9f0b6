"""Nobody in the middle gets two of today's parties to use release 1's keys unnoticed."""

import httpx
import pytest
import veilway
from veilway_core import quote
from veilway_core.providers import X_WING_KEY_BYTES, NodeKey, failure_reply
from veilway_edge.link import Link
from veilway_platform.quote.steps import RATES

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator, metric_at
from infra.harness.pairs import Pair
from infra.reference.locate import RandomVenue
from infra.stack.process import DEADLINE_SECONDS, wait_until
from tests.support import faces
from tests.support.meddling import meddled, relisted, weighed
from tests.support.sessions import COMMON, LeftWaiting, common, round_of
from tests.support.wire import flip

RIDE = [{"provider": "bikes", "plan": "ride", "minutes": 0}]
BILL = {"billing": "bikes", "account": "a", "reference": "r"}
UNCERTIFIED = {"certificate": ""}
THIEF = NodeKey(bytes(32))

# A padded order, its tag, and X-Wing's ciphertext.
X_WING_ORDER_BYTES = 2_048 + 16 + 1_120
# ML-KEM-768's key and ciphertext, and what the channel adds to a message.
KEM_BYTES, FRAME_BYTES = 1_184 + 1_088, 17
# The numbers of release 1's steps, by the last part of their paths.
OLD_STEPS = {"join": 1, "deal": 2}


class Rewriter(httpx.HTTPTransport):
    """Changes the body of one step's requests on their way."""

    def __init__(self, step, rewrite):
        super().__init__()
        self._step, self._rewrite = step, rewrite

    def handle_request(self, request):
        if request.url.path.endswith(f"/{self._step}"):
            body = self._rewrite(request.content)
            headers = {**request.headers, "content-length": str(len(body))}
            request = httpx.Request(
                "POST", request.url, headers=headers, content=body, extensions=request.extensions
            )
        return super().handle_request(request)


def rewritten(operator, step, rewrite):
    http = httpx.Client(transport=Rewriter(step, rewrite), timeout=DEADLINE_SECONDS)
    return {"http": operator.enter_context(http)}


def stripped(body, position, old_step):
    """Release 1's step, which differs in its number and lacks the key and its length at the end."""
    return body[:position] + bytes([old_step]) + body[position + 1 : -X_WING_KEY_BYTES - 2]


def swapped(body):
    return body[:-X_WING_KEY_BYTES] + THIEF.x_wing_key


def watched(operator, parcels, meddle=lambda _, response: response):
    """Options for a client that adds the size of each order and bill to `parcels`."""

    def watch(request, response):
        if request.url.path.endswith("/price"):
            step = quote.Request(request.content).step
            parcels.extend(len(one.sealed) for one in [*step.orders, step.bill] if one)
        return meddle(request, response)

    return meddled(operator, watch)


def uncertified(request, response):
    if request.url.path != "/v1/catalogue":
        return response
    listing = response.json()
    providers = [one | UNCERTIFIED for one in listing["providers"]]
    return httpx.Response(200, json=listing | {"providers": providers})


def code_of(call, *arguments, **options):
    with pytest.raises(veilway.ProviderError) as raised:
        call(*arguments, **options)
    return raised.value.provider, raised.value.code


def start(operator, name="bikes", how=Edge.in_thread):
    settings = '[rates]\nco2 = 1\n[billing]\ndirectory = "invoices"'
    return how(Edge(operator, name, settings, plans_json=plans(ride=1)))


@pytest.fixture
def tenant(embedded):
    with Operator(embedded) as operator:
        yield operator


def test_a_quote_from_two_providers_takes_at_most_60_kb_with_its_headers(tenant):
    legs, sizes = [RIDE[0] | {"provider": start(tenant, name).name} for name in "ab"], []
    client = tenant.client(**weighed(tenant, sizes)).require_post_quantum()
    client.providers()
    sizes.clear()
    assert client.quote(legs).total == 2
    assert sum(sizes) <= 60_000


def test_a_device_that_has_used_an_x_wing_key_never_goes_back(tenant):
    start(tenant)
    parcels = []
    for options in (watched(tenant, parcels), watched(tenant, parcels, uncertified)):
        client = tenant.client(**options)
        assert client.quote(RIDE).total == client.invoice(RIDE, **BILL).total == 1
    assert parcels == [X_WING_ORDER_BYTES] * 6


def test_a_node_and_an_app_both_learn_that_a_certificate_was_withheld(tenant):
    bikes, pay = start(tenant, how=Edge.in_process), start(tenant, "pay")
    client = tenant.client(**relisted(tenant, bikes=UNCERTIFIED))
    assert code_of(client.quote, RIDE) == ("bikes", "downgraded")
    assert metric_at(bikes.metrics_port, "veilway_edge_downgrades_total") == 1
    assert "was not given this node's post-quantum key" in bikes.log.read_text()
    (outcome,) = client.compare_each([RIDE])
    assert outcome.code == "downgraded"

    client = tenant.client("other", **relisted(tenant, pay=UNCERTIFIED))
    assert code_of(client.invoice, RIDE, **BILL | {"billing": "pay"}) == ("pay", "downgraded")
    assert not list(pay.folder.glob("invoices/*.json"))


class Withholder(httpx.HTTPTransport):
    """Withholds certificates until it has an order, and drops the first two of those."""

    dropped = 0

    def handle_request(self, request):
        if request.url.path.endswith("/price") and self.dropped < 2:
            self.dropped += 1
            headers = {"Content-Type": "application/octet-stream"}
            return httpx.Response(
                200, content=failure_reply("bikes", "wrong-key", b""), headers=headers
            )
        response = super().handle_request(request)
        response.read()
        return response if self.dropped else uncertified(request, response)


def test_a_node_learns_of_a_downgrade_whose_order_was_dropped(tenant):
    def counted():
        return metric_at(bikes.metrics_port, "veilway_edge_downgrades_total", when="earlier")

    bikes = start(tenant, how=Edge.in_process)
    assert tenant.client("spared").quote(RIDE).total == 1 and counted() == 0
    http = tenant.enter_context(httpx.Client(transport=Withholder(), timeout=DEADLINE_SECONDS))
    assert code_of(tenant.client(http=http).quote, RIDE) == ("bikes", "wrong-key")
    assert tenant.client().quote(RIDE).total == 1 and counted() == 1


def test_a_platform_that_has_taken_a_certificate_cannot_pass_for_release_1(tenant, monkeypatch):
    start(tenant)
    offers = []
    monkeypatch.setattr(Link, "certify", lambda *offer: bool(offers.append(offer)))
    wait_until(lambda: len(offers) > 1, "the certificate to be turned down")
    client = tenant.client(**relisted(tenant, bikes=UNCERTIFIED))
    assert code_of(client.quote, RIDE) == ("bikes", "downgraded")


def test_a_swapped_x_wing_key_gets_no_legs(tenant):
    certificate = start(tenant).published()["certificate"]
    # With no rotations, a certificate ends with that key and their count.
    forged = swapped(bytes.fromhex(certificate)[:-1]) + b"\0"
    client = tenant.client(**relisted(tenant, bikes={"certificate": forged.hex()}))
    assert code_of(client.quote, RIDE) == ("bikes", "key-changed")
    assert client.traffic.bytes_sent == 0


def test_an_app_that_requires_post_quantum_keys_sends_nothing_without(tenant):
    start(tenant)
    client = tenant.client(**relisted(tenant, bikes=UNCERTIFIED)).require_post_quantum()
    assert {
        code_of(client.quote, RIDE),
        code_of(client.invoice, RIDE, **BILL),
        code_of(client.report, "co2", {"bikes": 1}),
        *((one.provider, one.code) for one in client.compare_each([RIDE])),
    } == {("bikes", "outdated")}
    assert client.traffic.bytes_sent == 0


def test_such_an_app_takes_only_tiled_fixes(tenant):
    hall = RandomVenue()
    tenant.put_venue("exact", hall)
    tiles = tenant.put_tiled_venue("tiled", hall)
    assert tenant.client().venue("tiled").prepare(1, batch=1) == 1
    client = tenant.client().require_post_quantum()
    with pytest.raises(veilway.PlatformError, match="exact fix is not post-quantum"):
        client.venue("exact").locate(hall.scan(hall.listen()))
    with pytest.raises(veilway.PlatformError, match="stocked fix is not post-quantum"):
        client.venue("tiled").prepare(2)
    assert client.traffic.bytes_sent == 0
    dbm = hall.listen()
    fix = client.venue("tiled").locate(hall.scan(dbm))
    assert tiles.allows(fix, dbm) and not fix.stocked


def test_such_an_app_takes_only_face_login_by_ot(tenant):
    faces.enrolled_phone(tenant, "jl-cf")
    face = tenant.face(client := tenant.client().require_post_quantum())
    for call in (face.verify, face.enrol, lambda _: face.attestation_request()):
        with pytest.raises(veilway.PlatformError, match="JL-CF is not post-quantum"):
            call(faces.OWN)
    assert client.traffic.bytes_sent == 0
    faces.set_policy(tenant, protocol="ot")
    face.enrol(faces.OWN)
    assert face.verify(faces.AGAIN)


@pytest.mark.parametrize(
    ("rewrite", "code"),
    # The step's number follows the version and the parameters' name.
    [(lambda body: stripped(body, 2 + body[1], 2), "downgraded"), (swapped, "malformed")],
    ids=["stripped", "swapped"],
)
def test_a_rate_is_taken_only_under_the_devices_x_wing_key(tenant, rewrite, code):
    start(tenant)
    client = tenant.client(**rewritten(tenant, "rates", rewrite))
    assert code_of(client.report, "co2", {"bikes": 1}) == ("bikes", code)
    assert tenant.call("GET", "/reports") == []


def test_the_largest_report_fits_its_step(tenant):
    usage = {start(tenant, letter * 63).name: 1 for letter in "abcdefgh"}
    client = tenant.client()
    assert code_of(client.report, "m" * 63, usage)[1] == "no-rate"
    assert client.traffic.bytes_sent <= RATES.max_bytes


def test_a_greeting_takes_2_3_kb_more_with_ml_kem(tenant):
    def sent(choose):
        pair = Pair(tenant, meddled(tenant, note), meddled(tenant, note))
        rounds.clear()
        session = choose(pair.host).invite_match(1)
        assert pair.run(session, veilway.Session.product, ([1], [1])) == 1
        return sum(map(len, rounds))

    def note(request, response):
        if round_of(request) is not None:
            rounds.add(request.content)
        return response

    rounds = set()
    with_kem = sent(veilway.Client.require_post_quantum)
    assert with_kem - sent(veilway.Client.without_post_quantum) == KEM_BYTES + 4 * FRAME_BYTES


@pytest.mark.parametrize("number", [0, 1], ids=["hello", "key"])
def test_a_relay_that_alters_the_greeting_is_caught(tenant, number):
    def meddle(request, response):
        if round_of(request) != number or not response.content:
            return response
        # In a hello, this is the byte that has the offer.
        return httpx.Response(200, content=flip(response.content, 12 + 32))

    host = LeftWaiting(tenant)
    pair = Pair(tenant, host.options, meddled(tenant, meddle))
    ours, theirs = host.outcomes(pair, pair.host.invite_contacts(limit=2), (COMMON, COMMON))
    assert "altered, replayed" in str(theirs) and isinstance(ours, veilway.PeerLeftError)


@pytest.mark.parametrize("fault", ["stripped", "swapped"])
@pytest.mark.parametrize("step", ["join", "deal"])
def test_seeds_are_taken_only_under_the_x_wing_key_that_was_given(tenant, step, fault):
    rewrite = swapped if fault == "swapped" else lambda body: stripped(body, 1, OLD_STEPS[step])
    victim, other = rewritten(tenant, step, rewrite), LeftWaiting(tenant)
    sides = [victim, other.options] if step == "deal" else [other.options, victim]
    pair = Pair(tenant, *sides)
    session = pair.host.invite_contacts(by_circuit=True, limit=2)
    outcomes = other.outcomes(pair, session, (COMMON, COMMON))
    assert "not sealed to the key that this device gave" in str(outcomes[sides.index(victim)])
    assert isinstance(outcomes[sides.index(other.options)], veilway.PeerLeftError)


def test_a_host_that_requires_post_quantum_keys_sends_only_its_hello(tenant):
    def note(request, response):
        rounds.add(round_of(request))
        return response

    guest, rounds = LeftWaiting(tenant), set()
    pair = Pair(tenant, meddled(tenant, note), guest.options)
    pair.guest = pair.guest.without_post_quantum()
    session = pair.host.require_post_quantum().invite_contacts(limit=2)
    ours, theirs = guest.outcomes(pair, session, (COMMON, COMMON))
    assert isinstance(ours, veilway.AbortedError) and "the guest offers no" in str(ours)
    assert isinstance(theirs, veilway.PeerLeftError) and rounds == {None, 0}


def test_a_pair_with_one_side_opted_out_is_still_dealt_triples(tenant):
    for side in ("host", "guest"):
        pair = Pair(tenant)
        setattr(pair, side, getattr(pair, side).without_post_quantum())
        session = pair.host.invite_contacts(by_circuit=True, limit=2)
        assert pair.run(session, common, (COMMON, COMMON)) == COMMON
