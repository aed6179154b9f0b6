"""Invoices: repeats and conflicts, and a platform that alters what the billing provider gets."""

import json
from decimal import Decimal

import httpx
import msgspec
import pytest
import veilway
from msgspec.structs import replace
from veilway_core.cryptosystem import cryptosystem
from veilway_core.providers import failure_reply
from veilway_core.tasks import Answer
from veilway_edge.quote import answers as quote
from veilway_edge.quote import billing

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.stack.process import wait_until
from tests.support.meddling import meddled, relisted

BIKE = {"provider": "bikes", "plan": "ride", "minutes": 10}
RAIL = {"provider": "rail", "plan": "ride", "minutes": 20}
TOTAL = Decimal("3.30")
UNCERTIFIED = {"certificate": ""}


class Trip:
    """`meddle` is the platform. It gets the bill's task, and a function that asks the node."""

    def __init__(self, operator, monkeypatch):
        self.operator, self.prices = operator, []
        self.meddle = lambda task, ask: ask(task)
        self.bikes = Edge(operator, "bikes", plans_json=plans(ride=1)).in_thread()
        Edge(operator, "rail", plans_json=plans(ride=2)).in_thread()
        self._pay = Edge(operator, "pay", 'currency = "USD"\n[billing]\ndirectory = "a/invoices"')
        self._pay.in_thread()
        self.client = operator.client()
        answer_bill, answer_price = billing.answer_bill, quote.answer_price

        def price(provider, task, earlier):
            self.prices.append((task, lambda *more: answer_price(provider, task, list(more))))
            return answer_price(provider, task, earlier)

        def bill(provider, task):
            return self.meddle(task, lambda task: answer_bill(provider, task))

        monkeypatch.setattr(quote, "answer_price", price)
        monkeypatch.setattr(billing, "answer_bill", bill)

    def without_vouchers(self):
        """As if a leg's node were of release 1."""
        client = self.operator.client("new", **relisted(self.operator, rail=UNCERTIFIED))
        self.client = client.without_post_quantum()

    def invoice(self, legs=(BIKE, RAIL), reference="trip", **options):
        """The total, or the code of the billing provider's refusal."""
        try:
            return self.client.invoice(
                legs, billing="pay", account="c-17", reference=reference, **options
            ).total
        except veilway.ProviderError as error:
            assert error.provider == "pay"
            return error.code

    def encrypt(self, amount):
        task, _ = self.prices[-1]
        system = cryptosystem(task.parameters)
        return system.encrypt(system.encryptor(task.key), [amount])

    def shifted(self, task, amount):
        total = cryptosystem(task.parameters).add([task.total, self.encrypt(amount)])
        return replace(task, total=total)

    def recorded(self):
        return [json.loads(one.read_text()) for one in self._pay.folder.glob("a/invoices/*.json")]


@pytest.fixture
def trip(embedded, monkeypatch):
    with Operator(embedded) as operator:
        yield Trip(operator, monkeypatch)


def test_a_repeat_gets_its_receipt_and_other_legs_a_conflict(trip):
    assert [trip.invoice(), trip.invoice(scheme="bgv")] == [TOTAL, TOTAL]
    same_price = [{**BIKE, "minutes": 20}, {**RAIL, "minutes": 10}]
    assert trip.invoice([BIKE]) == trip.invoice(same_price) == "conflict"

    phone, trip.client = trip.client, trip.operator.client("tablet")
    assert (trip.invoice(), trip.invoice([BIKE])) == (TOTAL, "conflict")
    trip.client = phone
    (trip.bikes.folder / "plans.json").write_text(plans(ride=5.5))
    wait_until(lambda: phone.quote([BIKE]).total > 5, "the new price")
    assert trip.invoice() == TOTAL
    assert [one["total"] for one in trip.recorded()] == ["3.30"]


def test_the_platform_cannot_make_up_a_conflict(trip):
    def meddle(request, response):
        forged = httpx.Response(200, content=failure_reply("pay", "conflict", b""))
        return forged if request.url.path.endswith("/price") else response

    trip.client = trip.operator.client(**meddled(trip.operator, meddle))
    assert trip.invoice() == "failed"


@pytest.mark.parametrize(
    ("raised", "seen"), [("conflict", "failed"), ("altered", "failed"), ("expired", "expired")]
)
def test_a_legs_provider_cannot_speak_for_the_billing_provider(trip, raised, seen):
    hook = "from veilway_edge import FareError\n"
    hook += f"def price(legs, published):\n    raise FareError('{raised}', 'no')\n"
    settings = 'hook = "hook.py:price"'
    Edge(trip.operator, "taxi", settings, plans_json=plans(ride=1), hook_py=hook).in_thread()
    with pytest.raises(veilway.ProviderError) as error:
        trip.client.invoice(
            [{**BIKE, "provider": "taxi"}], billing="pay", account="c-17", reference="trip"
        )
    assert (error.value.provider, error.value.code) == ("taxi", seen)


def test_the_same_legs_have_other_hashes_in_each_invoice(trip):
    trip.invoice(reference="monday")
    trip.invoice(reference="tuesday")
    hashes = [value for one in trip.recorded() for value in one["origin"].values()]
    assert len(set(hashes)) == 4


@pytest.mark.parametrize("scheme", ["ckks", "bfv", "bgv"])
def test_only_the_sum_of_what_the_providers_gave_is_recorded(trip, scheme):
    def one_provider_alone(task):
        answers = [price() for _, price in trip.prices]
        return replace(task, total=answers[0].parts[0], vouchers=[answers[0].voucher] * 2)

    for forge in [
        lambda task: trip.shifted(task, 1),
        lambda task: replace(task, total=trip.encrypt(1)),
        lambda task: replace(trip.shifted(task, 1), vouchers=[]),
        one_provider_alone,
    ]:
        trip.prices.clear()
        trip.meddle = lambda task, ask, forge=forge: ask(forge(task))
        assert trip.invoice(scheme=scheme) == "altered"
    assert trip.recorded() == []


def test_a_provider_vouches_for_no_running_sum(trip):
    def ask_again(task, ask):
        ((_, price),) = trip.prices
        answer = price(trip.encrypt(100))
        return ask(replace(task, total=answer.parts[0], vouchers=[answer.voucher]))

    trip.meddle = ask_again
    assert trip.invoice([BIKE]) == Decimal("1.10")


def test_an_oversized_voucher_is_its_providers_fault(trip, monkeypatch):
    answer_price = quote.answer_price
    monkeypatch.setattr(
        quote, "answer_price", lambda *given: replace(answer_price(*given), voucher=bytes(1_001))
    )
    with pytest.raises(veilway.ProviderError) as raised:
        trip.client.invoice([BIKE], billing="pay", account="c-17", reference="trip")
    assert (raised.value.provider, raised.value.code) == ("bikes", "malformed")
    assert trip.recorded() == []


def test_a_listing_without_certificates_takes_no_vouchers_away(trip):
    assert trip.invoice() == TOTAL
    stripped = dict.fromkeys(["bikes", "rail", "pay"], UNCERTIFIED)
    trip.client = trip.operator.client(**relisted(trip.operator, **stripped))
    trip.meddle = lambda task, ask: ask(trip.shifted(task, 1))
    assert trip.invoice(reference="next") == "altered"


def test_a_bill_is_decrypted_once(trip, monkeypatch):
    def search(task, ask):
        ask(trip.shifted(task, 10**9))
        return ask(task)

    decrypt, decrypted = billing._decrypt, []
    monkeypatch.setattr(billing, "_decrypt", lambda *given: decrypted.append(1) or decrypt(*given))
    trip.without_vouchers()
    trip.meddle = search
    assert (trip.invoice(), trip.recorded()) == ("altered", [])
    # The platform offers a task twice if the first answer is late.
    trip.meddle = lambda task, ask: ask(task) and ask(task)
    assert trip.invoice() == TOTAL
    assert len(decrypted) == 2


def test_every_outcome_looks_the_same_to_the_platform(trip):
    seen = []

    def outcome(shift, **options):
        def meddle(task, ask):
            first, second = ask(trip.shifted(task, shift)), ask(task)
            seen.append((first.failure, len(msgspec.msgpack.encode(first)), first == second))
            return first

        trip.meddle = meddle
        return trip.invoice(**options)

    trip.without_vouchers()
    assert outcome(10**9 - 329) == "out-of-range"
    assert outcome(10**9 - 330) == 10**7
    assert outcome(0, legs=[RAIL]) == "conflict"
    assert len(set(seen)) == 1


def test_a_receipt_passed_off_as_a_failure_is_followed_by_what_a_refusal_is(trip):
    def requests(legs):
        paths.clear()
        assert trip.invoice(legs) != TOTAL
        return paths.copy()

    paths = []
    watch = meddled(trip.operator, lambda request, reply: paths.append(request.url.path) or reply)
    trip.client = trip.operator.client(**watch)
    trip.client.providers()
    trip.meddle = lambda task, ask: Answer(failure="wrong-key", note=ask(task).parts[0])
    recorded, refused = requests([BIKE, RAIL]), requests([BIKE])
    assert recorded == refused == ["/v1/quote/key", "/v1/quote/price"]
    assert [one["total"] for one in trip.recorded()] == ["3.30"]
