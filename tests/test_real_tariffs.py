"""Random trips on the published tariffs, against prices worked out here from the same files."""

import csv
import io
import json
import random
import zipfile
from fractions import Fraction
from itertools import groupby, pairwise, product
from pathlib import Path

import pytest
import veilway as sdk

from infra.harness.edges import Edge
from infra.harness.operator import Operator
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data"
TARIFFS = {
    "bart": "gtfs/bart.zip",
    "chicago": "gbfs/lyft-chicago-v2.3.json",
    "by-km": "gbfs/v2.3-example1.json",
    "half-hours": "gbfs/v3.1-RC-example1.json",
    "collines": "gtfs/transcollines-qc-ca-fares.zip",
    "simple": "gbfs/v3.0-example2.json",
    "capped": "gbfs/v3.1-RC-example2.json",
}

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the tariffs are not in ../shared")


def table(provider, name):
    with zipfile.ZipFile(DATA / TARIFFS[provider]) as feed:
        return list(csv.DictReader(io.TextIOWrapper(feed.open(f"{name}.txt"), "utf-8-sig")))


class Plain:
    def __init__(self):
        prices = {
            row["fare_id"]: Fraction(row["price"]) for row in table("bart", "fare_attributes")
        }
        self.bart = {
            (row["origin_id"], row["destination_id"]): prices[row["fare_id"]]
            for row in table("bart", "fare_rules")
        }
        self.stations = sorted({origin for origin, _ in self.bart})
        self.areas = {row["stop_id"]: row["area_id"] for row in table("collines", "stop_areas")}
        self.plans = {
            name: json.loads((DATA / path).read_text(), parse_float=Fraction)["data"]["plans"]
            for name, path in TARIFFS.items()
            if path.endswith(".json")
        }

    def draw(self, rng, provider):
        """Consecutive legs with one provider."""
        if provider == "bart":
            stops = rng.sample(self.stations, rng.randint(2, 3))
            return [{"from": start, "to": end} for start, end in pairwise(stops)]
        if provider == "collines":
            while (ends := rng.sample(sorted(self.areas), 2)) and {
                self.areas[end] for end in ends
            } == {"GAT"}:
                pass
            return [
                {
                    "from": ends[0],
                    "to": ends[1],
                    "depart": f"2026-0{rng.randint(2, 7)}-1{rng.randint(0, 9)}T08:30",
                }
            ]
        plan = rng.choice(self.plans[provider])["plan_id"]
        return [
            {"plan": plan, "minutes": rng.randint(1, 200) / 2, "km": rng.randint(1, 160) / 4}
            for _ in range(rng.randint(1, 2))
        ]

    def price(self, provider, legs):
        if provider == "bart":
            apart = sum(self.bart[leg["from"], leg["to"]] for leg in legs)
            return min(apart, self.bart[legs[0]["from"], legs[-1]["to"]])
        if provider == "collines":
            return (
                20 if {self.areas[legs[0][end]] for end in ("from", "to")} == {"GAT", "PNT"} else 5
            )
        plan = next(plan for plan in self.plans[provider] if plan["plan_id"] == legs[0]["plan"])
        total = len(legs) * Fraction(plan["price"])
        for leg, (field, rates) in product(
            legs, [("minutes", "per_min_pricing"), ("km", "per_km_pricing")]
        ):
            for rate in plan.get(rates, []):
                begun = range(rate["start"], rate.get("end", 1_000), rate["interval"] or 1_000)
                total += rate["rate"] * sum(start < leg[field] for start in begun)
        return min(total, plan.get("fare_capping", {}).get("price", total))


@pytest.mark.slow
def test_a_thousand_trips_are_right_to_the_cent(embedded):
    plain, rng = Plain(), random.Random(0)
    ways = list(product(["ckks", "bfv", "bgv"], ["platform", "providers"]))
    with Operator(embedded) as operator:
        for name, path in TARIFFS.items():
            Edge(operator, name, f'tariff = "{DATA / path}"').in_thread()
        clients = [operator.client(f"phone{number}") for number in range(3)]
        for number in range(1_000):
            group = rng.choice([list(TARIFFS)[:4], list(TARIFFS)[4:]])
            chosen = [name for name, _ in groupby(rng.choices(group, k=rng.randint(1, 4)))]
            runs = [(name, plain.draw(rng, name)) for name in chosen]
            legs = [{"provider": name, **leg} for name, run in runs for leg in run]
            scheme, flow = ways[number % 6]
            quote = clients[number % 3].quote(legs, scheme=scheme, flow=flow)
            assert Fraction(quote.total) == sum(plain.price(*run) for run in runs), legs
            assert quote.currency == ("USD" if "bart" in group else "CAD")
            assert quote.tax_to_add == bool({"chicago", "simple", "capped"} & set(chosen))
            assert (quote.seconds is None) == bool({"bart", "collines"} & set(chosen))

        late = {
            "provider": "collines",
            "from": "411-56",
            "to": "411-58",
            "depart": "2026-08-24T08:00",
        }
        with pytest.raises(sdk.ProviderError, match="end on 2026-08-23"):
            clients[0].quote([late])


def test_the_demo_prices_a_trip_file_and_refuses_a_pass(veilway):
    def demo(*legs, fails=False):
        Path("trip.json").write_text(json.dumps({"legs": legs}))
        return veilway(
            "demo", "quote", "--trip", "trip.json", "--scheme", "BGV", "--json", fails=fails
        )

    bikes = [
        {"tariff": str(DATA / TARIFFS["chicago"]), "plan": "EBIKE_SINGLE_RIDE", "minutes": minutes}
        for minutes in (11.5, 12)
    ]
    result = json.loads(demo(*bikes).stdout)
    assert (result["total"], result["currency"], result["metres"]) == ("12.56", "USD", None)
    season = DATA / "gbfs/lillestrom-bysykkel-v2.2.json"
    plan = json.loads(season.read_text())["data"]["plans"][0]["plan_id"]
    assert "a pass" in demo({"tariff": str(season), "plan": plan}, fails=True).stderr
