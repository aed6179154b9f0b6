"""Providers' statements, against what their legs cost and what the billing provider recorded."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import veilway as sdk
from msgspec.structs import replace
from veilway_edge.quote import answers, billing

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from tests.support.meddling import relisted

PRICES = {"bikes": 1, "rail": 2}
BOTH = [{"provider": name, "plan": "ride", "minutes": 10} for name in PRICES]


class Period:
    """Rail also does the billing."""

    def __init__(self, operator, veilway, folder):
        self.operator, self.run, self.folder = operator, veilway, folder
        settings = {"bikes": "", "rail": '[billing]\ndirectory = "invoices"'}
        self.edges = {
            name: Edge(operator, name, settings[name], plans_json=plans(ride=price)).in_thread()
            for name, price in PRICES.items()
        }
        self.client, self.today = operator.client(), datetime.now(UTC).date()

    def invoice(self, legs, reference):
        return self.client.invoice(legs, billing="rail", account="c-17", reference=reference)

    def command(self, name, *arguments, **options):
        return self.run("edge", "-c", self.edges[name].config, *arguments, **options).output

    def list_shares(self, day=None):
        day = day or self.today
        return self.command("rail", "invoices", "--from", day, "--to", day)

    def state(self, name):
        self.command(name, "statement", "billed.json", "--out", f"{name}.json", "--at-least", 0)
        return Decimal(self.read(f"{name}.json")["totals"].get("USD", 0))

    def reconcile(self, *names, **options):
        return self.command("rail", "reconcile", *(f"{name}.json" for name in names), **options)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def write(self, name, document):
        (self.folder / name).write_text(json.dumps(document))


@pytest.fixture
def period(embedded, veilway, tmp_path):
    with Operator(embedded) as operator:
        yield Period(operator, veilway, tmp_path)


def test_statements_add_up_to_the_invoices_and_show_the_biller_only_sums(period):
    draw, owed, apps = random.Random(19), Counter(), [period.client]
    # With a provider that seems to be of release 1, an app sends no keys for vouchers.
    old = relisted(period.operator, bikes={"certificate": ""})
    apps.append(period.operator.client("old", **old).without_post_quantum())
    for number in range(12):
        period.client = draw.choice(apps)
        legs = [one | {"minutes": draw.randint(1, 60)} for one in BOTH[: draw.randint(1, 2)]]
        for one in legs:
            owed[one["provider"]] += PRICES[one["provider"]] + Decimal(one["minutes"]) / 100
        period.invoice([{"mode": "walk"}, *legs], f"trip-{number}")
        # None of these is billed: a quote, a repeat, a conflict, and a trip that another refuses.
        period.client.quote(legs)
        period.invoice(legs, f"trip-{number}")
        for other, reference in [(legs * 2, number), ([BOTH[0], BOTH[1] | {"plan": "x"}], "x")]:
            with pytest.raises(sdk.ProviderError):
                period.invoice(other, f"trip-{reference}")

    assert f"12 invoices, for {owed.total()} USD" in period.list_shares()
    assert {name: period.state(name) for name in PRICES} == owed
    assert "The statements add up" in period.reconcile("bikes", "rail")

    billed, statement = period.read("billed.json"), period.read("bikes.json")
    assert billed.keys() == {"type", "first_day", "last_day", "shares"}
    assert billed["shares"] == sorted(set(billed["shares"]))
    assert statement.keys() == {"type", "first_day", "last_day", "billed", "signing_key", "totals"}

    assert f"{owed['rail']} USD was billed and is in no" in period.reconcile("bikes", fails=True)
    assert "one provider's answer to one list" in period.reconcile("bikes", "bikes", fails=True)
    period.write("bikes.json", statement | {"totals": {"USD": str(owed["bikes"] + 1)}})
    assert "ask for 1.00 USD more" in period.reconcile("bikes", "rail", fails=True)
    period.invoice(BOTH, "late")
    assert "2.20 USD was billed and is in no" in period.reconcile("bikes", "rail", fails=True)
    assert "0 invoices" in period.list_shares(period.today - timedelta(days=1))
    assert period.state("bikes") == 0


def test_a_biller_cannot_single_a_share_out(period):
    for number in range(3):
        period.invoice(BOTH[:1], f"trip-{number}")
    period.list_shares()
    assert "only 3 shares" in period.command("bikes", "statement", "billed.json", fails=True)
    assert not (period.folder / "statement.json").exists()
    assert period.state("bikes") == period.state("bikes") == Decimal("3.30")

    billed = period.read("billed.json")
    period.write("billed.json", billed | {"shares": billed["shares"][1:]})
    assert period.state("bikes") == 0

    period.write("billed.json", billed)
    (record,) = (period.edges["bikes"].folder / "shares").glob("*.jsonl")
    record.write_text(record.read_text().rpartition("\n")[0])
    refusal = period.command("bikes", "statement", "billed.json", "--at-least", 1, fails=True)
    assert "was answered with other shares" in refusal


def test_what_one_list_leaves_unclaimed_is_settled_with_a_later_one(period):
    period.invoice(BOTH, "first")
    period.list_shares()
    assert period.state("rail") == Decimal("2.10")
    period.write("earlier.json", period.read("rail.json"))
    period.invoice(BOTH, "second")
    # The platform may hold a bill back for days after its providers have answered.
    (record,) = (period.edges["bikes"].folder / "shares").glob("*.jsonl")
    record.write_text(record.read_text().replace(str(period.today), "2020-01-01"))
    record.rename(record.with_name("2020-01-01.old.jsonl"))
    period.list_shares()
    assert (period.state("bikes"), period.state("rail")) == (Decimal("2.20"), Decimal("2.10"))
    assert "The statements add up" in period.reconcile("earlier", "bikes", "rail")


def test_only_the_answer_that_was_billed_is_owed(period, monkeypatch):
    answer_price, answer_bill, spare = answers.answer_price, billing.answer_bill, []

    def asked_twice(*given):
        spare.append(answer_price(*given).voucher)
        return answer_price(*given)

    def with_spares(provider, task):
        return answer_bill(provider, replace(task, vouchers=[*task.vouchers, *spare]))

    monkeypatch.setattr(answers, "answer_price", asked_twice)
    monkeypatch.setattr(billing, "answer_bill", with_spares)
    period.invoice(BOTH, "trip")
    period.list_shares()
    assert (period.state("bikes"), period.state("rail")) == (Decimal("1.10"), Decimal("2.10"))


def test_a_damaged_or_copied_record_changes_no_other_share(period):
    period.invoice(BOTH, "first")
    (record,) = (period.edges["bikes"].folder / "shares").glob("*.jsonl")
    record.with_suffix(".copy.jsonl").write_bytes(record.read_bytes())
    with record.open("a") as file:
        file.write('\n{"id": "cut sh')
    period.invoice(BOTH, "second")
    period.list_shares()
    said = period.command("bikes", "statement", "billed.json", "--at-least", 2)
    assert "1 of the lines" in said and period.read("statement.json")["totals"] == {"USD": "2.20"}


def test_a_share_that_cannot_be_recorded_is_not_billed(period):
    (period.edges["bikes"].folder / "shares").touch()
    with pytest.raises(sdk.ProviderError) as raised:
        period.invoice(BOTH, "trip")
    assert (raised.value.provider, raised.value.code) == ("bikes", "failed")
    assert "0 invoices" in period.list_shares()
