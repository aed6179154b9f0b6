"""What a tariff leaves open, passes and unknown fields, and how its provider settles that."""

import json
from pathlib import Path

import pytest

from edge.tests.tariffs import V1, V2, fare, gbfs, gtfs, read, ride

METERED = [{"start": 0, "rate": 0.25, "interval": 1}]
OVERTIME = [{"start": 40, "rate": 0.25, "interval": 1}]
LEG = ride("A", "SUM", "10:00")


@pytest.mark.parametrize(
    ("plan", "kind"),
    [
        ({"name": "Gold membership"}, "pass"),
        ({"name": "BIKE_DAY_PASS"}, "pass"),
        ({"name": "Jahresabo"}, "pass"),
        ({"name": "Cabo cruiser"}, "ride"),
        ({"name": "Vélo sans abonnement"}, "ride"),
        ({"name": "Non-member", "per_min_pricing": []}, "ride"),
        ({"name": "Member single ride"}, "unsure"),
        ({"plan_id": "annual-2026"}, "unsure"),
        ({"description": [{"text": "Just $1 per month"}]}, "unsure"),
        ({"price": 95, "per_min_pricing": OVERTIME}, "unsure"),
        ({"price": 4, "per_min_pricing": OVERTIME}, "ride"),
        ({"price": 95}, "ride"),
    ],
)
def test_only_a_ride_is_priced_unless_the_provider_says_otherwise(tmp_path, plan, kind):
    path, ids = gbfs(tmp_path, **{"per_min_pricing": METERED, **plan}), [plan.get("plan_id", "p")]
    assert [one.kind for one in read(path).classes] == [kind]
    assert (fare(read(path), {"minutes": 0}) == "pass") == (kind != "ride")
    assert fare(read(path, single_rides=ids), {"minutes": 0}) == f"{plan.get('price', 1)}.00"
    assert fare(read(path, passes=ids), {"minutes": 0}) == "pass"


def with_column(files, table, column, value):
    """The value is in the table's last row only."""
    header, _, rows = files[table].partition("\n")
    return files | {table: f"{header},{column}\n{rows},{value}"}


V2_IN_FULL = V2 | {
    "areas": "area_id\nin",
    "networks": "network_id\ncity",
    "route_networks": "network_id,route_id\ncity,bus",
    "fare_leg_join_rules": "from_network_id,to_network_id\nfast,fast",
}
BETWEEN_LEGS = ("fare_transfer_rules", "fare_leg_join_rules")


@pytest.mark.parametrize("table", sorted({*V1, *V2_IN_FULL} - {"calendar", "calendar_dates"}))
def test_an_unknown_column_stops_prices_until_it_is_ignored(tmp_path, table):
    files = V1 if table in V1 else V2_IN_FULL
    tariff = gtfs(tmp_path, with_column(files, table, "staff_only", "0"))
    assert fare(tariff, LEG, LEG) == "ambiguous"
    assert fare(tariff, LEG) == ("2.00" if table in BETWEEN_LEGS else "ambiguous")
    assert fare(tariff, LEG, ignored=[f"{table}.staff_only"]) == "2.00"


@pytest.mark.parametrize(
    ("table", "column", "value", "unknown"),
    [
        ("fare_products", "min_amount", "", None),
        ("fare_products", "product_desc", "Valid for 2 hours", None),
        ("fare_products", "", "7", "fare_products.column 7"),
        ("fare_rules", "route_name", "The express", None),
        ("fare_products", "rider_category_name", "Child", "fare_products.rider_category_name"),
        ("calendar", "staff_only", "1", None),
    ],
)
def test_a_column_that_cannot_change_a_fare_stops_none(tmp_path, table, column, value, unknown):
    tariff = gtfs(tmp_path, with_column(V1 if table in V1 else V2, table, column, value))
    assert tariff.unknown_fields == {unknown} - {None}
    assert fare(tariff, LEG) == ("ambiguous" if unknown else "2.00")


@pytest.mark.parametrize(
    ("fields", "unknown"),
    [
        ({"_unlock": "0.50"}, "plans._unlock"),
        ({"tax_included": False}, "plans.tax_included"),
        ({"per_min_pricing": [{**METERED[0], "at_least": 5}]}, "per_min_pricing.at_least"),
        ({"fare_capping": {"duration": 60, "price": 9, "rides": 1}}, "fare_capping.rides"),
        ({"minimum_price": 0, "_vehicle": "bike", "region_ids": [4], "url": "http://a/1"}, None),
        ({"surge_pricing": True, "reservation_price_per_min": 0.1}, None),
    ],
)
def test_an_unknown_price_in_a_plan(tmp_path, fields, unknown):
    tariff = read(gbfs(tmp_path, **{"per_min_pricing": METERED, **fields}))
    assert fare(tariff, {"minutes": 4}) == ("ambiguous" if unknown else "2.00")
    assert fare(tariff, {"minutes": 4}, ignored=[unknown]) == "2.00"


def test_an_unknown_price_stops_only_the_plans_that_it_is_for(tmp_path):
    document = json.loads(gbfs(tmp_path, name="Single").read_bytes())
    document["data"]["plans"].append(document["data"]["plans"][0] | {"plan_id": "q", "_fee": 1})
    for beside, expected in [({}, "1.00"), ({"_booking_fee": 1}, "ambiguous")]:
        (tmp_path / "plans.json").write_text(json.dumps({"data": document["data"] | beside}))
        tariff = read(tmp_path / "plans.json")
        assert [fare(tariff, {"plan": plan}) for plan in "pq"] == [expected, "ambiguous"]


def configure(settings):
    Path("edge.toml").write_text(settings)
    Path("edge.keys").write_text("0" * 64)


def test_check_lists_each_guess_and_a_refusal_names_the_setting(veilway):
    gbfs(Path(), name="Club \x1b[2J\ud800", _fee=3)
    configure('tariff = "plans.json"\npasses = ["typo"]')
    checked = veilway("edge", "check", "--offline")
    assert r'unsure  "p", named "Club \x1b[2J\ud800": it has no rates' in checked.stdout
    assert '"typo", which is no plan' in checked.stderr and '"plans._fee"' in checked.stderr
    for settings, advice in [
        ("", "add it to `single_rides`"),
        ('passes = ["p"]', "move it from `passes` to `single_rides`"),
        ('single_rides = ["p"]', 'add "plans._fee" to `ignore_fields`'),
    ]:
        configure(f'tariff = "plans.json"\n{settings}')
        assert advice in veilway("edge", "price", fails=True).stderr
    configure('tariff = "plans.json"\nsingle_rides = ["p"]\nignore_fields = ["plans._fee"]')
    assert veilway("edge", "price").stdout.startswith("1.00 USD")
    checked = veilway("edge", "check", "--offline")
    assert '"plans._fee" is ignored' in checked.stdout and not checked.stderr


def test_check_lists_products_and_a_refusal_names_the_pass(veilway):
    gtfs(Path(), V2)
    configure('tariff = "feed.zip"')
    lines = [line.split()[:2] for line in veilway("edge", "check", "--offline").stdout.splitlines()]
    assert [line for line in lines if line[0] in ("ride", "pass")] == [
        ["pass" if product == "day" else "ride", f'"{product}",']
        for product in ("one", "peak", "day", "fast", "change")
    ]
    refused = veilway("edge", "price", "--from", "C", "--to", "D", "--route", "bus", fails=True)
    assert '"day" is taken for a pass' in refused.stderr and "`single_rides`" in refused.stderr


def test_a_trip_files_legs_carry_their_tariffs_settings(veilway):
    def demo(*settings, fails=False):
        legs = [{"tariff": "plans.json", **one} for one in settings]
        Path("trip.json").write_text(json.dumps({"legs": legs}))
        return veilway("demo", "quote", "--trip", "trip.json", "--json", fails=fails)

    gbfs(Path(), name="Basic", _fee=3)
    assert '"single_rides": [' in demo({}, fails=True).stderr
    assert "at `passes`" in demo({"passes": "p"}, fails=True).stderr
    assert "two currencies" in demo({"currency": "USD"}, {"currency": "EUR"}, fails=True).stderr
    priced = demo({"single_rides": ["p"], "currency": "USD"}, {"ignore_fields": ["plans._fee"]})
    assert json.loads(priced.stdout)["total"] == "2.00"
