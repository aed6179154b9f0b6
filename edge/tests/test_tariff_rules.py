"""GTFS fares that hold only after a transfer, for one agency, or at some of a station's platforms."""

import random
from functools import partial
from itertools import product

import pytest
from veilway_files import InputError

from edge.tests.tariffs import NETWORK, V1, V2, fare, gtfs, ride

PRODUCTS = (
    "fare_product_id,fare_media_id,amount,currency\n"
    "full,,2.60,EUR\ntwin,,2.60,EUR\nfree,,0,EUR\nextra,,0.40,EUR\ndear,,7.00,EUR\n"
    "coins,cash,2.60,EUR\ntap,card,2.60,EUR\nmixed,cash,1.00,EUR\nmixed,card,0.50,EUR"
)
RULES = "leg_group_id,network_id,from_area_id,fare_product_id,transfer_only"
TRANSFERS = (
    "from_leg_group_id,to_leg_group_id,fare_transfer_type,duration_limit,duration_limit_type"
)
BUS, EXPRESS = ride("A", "SUM", "10:00"), ride("SUM", "C", "10:20", "express")


def v2(path, rules, transfers="", **files):
    tables = {"fare_products": PRODUCTS, "fare_leg_rules": rules, "fare_transfer_rules": transfers}
    return partial(fare, gtfs(path, V2 | tables | files))


def test_a_transfer_only_rule_prices_only_a_leg_that_a_transfer_leads_to(tmp_path):
    price = v2(
        tmp_path,
        f"{RULES}\nstreet,city,,full,\ngate,fast,,dear,0\ninside,fast,,extra,1",
        f"{TRANSFERS}\nstreet,inside,1,1800,1",
    )
    assert [price(EXPRESS), price(BUS, EXPRESS)] == ["7.00", "3.00"]
    assert price(BUS, ride("SUM", "C", "10:31", "express")) == "9.60"
    assert price(EXPRESS, EXPRESS) == "14.00"
    assert price(BUS, {**EXPRESS, "route": None}) == "missing-field"


def test_a_leg_with_only_transfer_only_rules_needs_the_transfer(tmp_path):
    price = v2(
        tmp_path,
        f"{RULES}\nstreet,city,,full,\ninside,fast,,mixed,1",
        f"{TRANSFERS}\nstreet,inside,0,,\ninside,inside,0,,",
    )
    card = {**EXPRESS, "fare_media": "card"}
    assert [price(EXPRESS), price(BUS, card), price(BUS, card, card)] == ["no-rule", "2.60", "2.60"]


def test_a_transfer_only_rule_hides_no_other_from_a_first_leg(tmp_path):
    transfers = f"{TRANSFERS}\nany,inside,1,1800,1"
    price = v2(tmp_path, f"{RULES}\nany,,,full,\ninside,fast,in,free,1", transfers)
    assert [price(EXPRESS), price(BUS, EXPRESS)] == ["2.60", "2.60"]
    ranked = f"{RULES},rule_priority\nany,,,full,,0\ninside,fast,,dear,1,5"
    price = v2(tmp_path, ranked, transfers)
    assert [price(EXPRESS), price(BUS, EXPRESS)] == ["2.60", "9.60"]
    assert price(BUS, ride("SUM", "C", "10:31", "express")) == "5.20"


def test_a_transfer_lets_cash_through_a_gate_that_takes_only_cards(tmp_path):
    price = v2(
        tmp_path,
        f"{RULES}\nstreet,city,,coins,\ngate,fast,,tap,\ninside,fast,,coins,1",
        f"{TRANSFERS}\nstreet,inside,0,,",
    )
    bus, express = ({**leg, "fare_media": "cash"} for leg in (BUS, EXPRESS))
    assert [price(express), price(bus, express)] == ["no-rule", "2.60"]


@pytest.mark.parametrize(
    ("column", "value", "first", "second", "expected"),
    [
        ("filter_fare_product_id", "full", "full", "full", "2.60"),
        ("filter_fare_product_id", "twin", "full", "full", "5.20"),
        ("fare_product_behavior", "0", "full", "twin", "2.60"),
        ("fare_product_behavior", "1", "full", "twin", "5.20"),
        ("fare_media_behavior", "1", "coins", "tap", "2.60"),
        ("fare_media_behavior", "", "coins", "tap", "5.20"),
        ("fare_media_behavior", "0", "full", "tap", "2.60"),
        ("note", "", "coins", "tap", "2.60"),
    ],
)
def test_a_transfer_may_be_for_one_product_or_medium(
    tmp_path, column, value, first, second, expected
):
    rules = f"{RULES}\nstreet,city,,{first},\ngate,fast,,{second},"
    price = v2(tmp_path, rules, f"{TRANSFERS},{column}\nstreet,gate,0,,,{value}")
    assert price(BUS, EXPRESS) == expected


def test_a_rider_cannot_change_products_between_two_transfers(tmp_path):
    price = v2(
        tmp_path,
        f"{RULES}\nstreet,city,,full,\nstreet,city,,twin,\ngate,fast,,full,\ngate,fast,,twin,",
        f"{TRANSFERS},filter_fare_product_id\nstreet,gate,0,,,full\ngate,street,0,,,twin",
    )
    assert [price(EXPRESS, BUS), price(BUS, EXPRESS, BUS)] == ["2.60", "5.20"]


@pytest.mark.parametrize(
    ("table", "text", "cause"),
    [
        ("fare_leg_rules", f"{RULES}\ng,,,one,2", "transfer_only: '2' is not from 0 to 1"),
        ("fare_transfer_rules", f"{TRANSFERS}\ng,g,3,,", "fare_transfer_type: '3'"),
        ("fare_transfer_rules", f"{TRANSFERS},transfer_count\ng,g,0,,,0", "transfer_count: '0'"),
        ("fare_products", "fare_product_id,amount,currency,amount\none,2,EUR,0", "two columns"),
        ("fare_attributes", "fare_id,price,currency_type\nnear,-2,EUR", "'-2' is negative"),
    ],
)
def test_a_value_with_no_meaning_is_refused(tmp_path, table, text, cause):
    with pytest.raises(InputError, match=cause):
        gtfs(tmp_path, (V1 if table in V1 else V2) | {table: text})


TWO_AGENCIES = {
    "agency": "agency_id,agency_timezone\ntown,Europe/Vienna\ncoach,Europe/Vienna",
    "routes": "route_id,agency_id\nbus,town\nexpress,coach\nnobodys,",
    "fare_attributes": "fare_id,price,currency_type,agency_id\nlocal,1.80,EUR,town",
}


def test_a_fare_holds_only_on_its_agencys_routes(tmp_path):
    price = partial(fare, gtfs(tmp_path, TWO_AGENCIES))
    prices = [price(ride("A", "C", route=route)) for route in ("bus", "express", "nobodys", None)]
    assert prices == ["1.80", "no-rule", "no-rule", "missing-field"]
    assert [price(ride("A", "SUM", route=None)), price(BUS, EXPRESS)] == ["1.80", "no-rule"]


def test_a_route_that_names_no_agency_is_the_only_ones(tmp_path):
    files = {
        "agency": "agency_id,agency_timezone\ntown,Europe/Vienna",
        "fare_attributes": TWO_AGENCIES["fare_attributes"] + "\nforeign,0.90,EUR,coach",
    }
    assert fare(gtfs(tmp_path, files), BUS) == "1.80"


def test_an_agencys_many_routes_count_as_one(tmp_path):
    routes = [f"r{number}" for number in range(30)]
    files = {
        "routes": TWO_AGENCIES["routes"] + "".join(f"\n{route},town" for route in routes),
        "trips": "trip_id,route_id" + "".join(f"\n{route},{route}" for route in routes),
        "stop_times": "trip_id,stop_id,stop_sequence"
        + "".join(f"\n{route},C,1\n{route},D,2" for route in routes),
    }
    assert fare(gtfs(tmp_path, TWO_AGENCIES | files), *[ride("C", "D", route=None)] * 16) == "1.80"


def stations(path, version, zones, prices, **files):
    """`zones` has each platform's, and a platform's first letter is its station. `prices` has the
    fare between two zones, which are areas in v2."""
    stops = "stop_id,location_type,parent_station,zone_id"
    stops += "".join(f"\n{station},1,," for station in sorted({one[0] for one in zones}))
    stops += "".join(f"\n{one},0,{one[0]},{zone}" for one, zone in zones.items())
    amounts = "".join(f"\n{start}-{end},{price},EUR" for (start, end), price in prices.items())
    rules = "".join(f"\n{start}-{end},{start},{end}" for start, end in prices)
    tables = {
        1: {
            "fare_attributes": "fare_id,price,currency_type" + amounts,
            "fare_rules": "fare_id,origin_id,destination_id" + rules,
        },
        2: {
            "stop_areas": "stop_id,area_id" + "".join(f"\n{one},{zones[one]}" for one in zones),
            "fare_products": "fare_product_id,amount,currency" + amounts,
            "fare_leg_rules": "fare_product_id,from_area_id,to_area_id" + rules,
        },
    }
    return partial(fare, gtfs(path, {"stops": stops, "stop_times": ""} | tables[version] | files))


@pytest.mark.parametrize("version", [1, 2])
def test_a_station_prices_as_its_platforms_if_they_agree(tmp_path, version):
    zones = {"N1": "up", "N2": "down", "S1": "south", "S2": "south", "E1": "east", "W1": "west"}
    prices = {("up", "south"): 2, ("down", "south"): 2, ("up", "east"): 3, ("down", "east"): 4}
    prices["up", "west"] = 5
    price = stations(tmp_path, version, zones, prices)
    assert [price(ride("N", end)) for end in "SEW"] == ["2.00", "ambiguous", "ambiguous"]
    assert [price(ride("N2", "E")), price(ride("S", "N"))] == ["4.00", "no-rule"]

    calls = "trip_id,stop_id,stop_sequence\nt1,N1,1\nt1,E1,2\nt2,N2,1\nt2,E1,2"
    price = stations(tmp_path, version, zones, prices, stop_times=calls)
    prices = [price(ride("N", "E", route=route)) for route in ("bus", "express", None)]
    assert prices == ["3.00", "4.00", "ambiguous"]


@pytest.mark.parametrize("version", [1, 2])
def test_stations_give_no_price_that_a_choice_of_platforms_would_not(tmp_path, version):
    rng, seen = random.Random(version), set()
    for _ in range(150):
        zones = {f"{station}{number}": rng.choice("xyz") for station in "NSEW" for number in (1, 2)}
        pairs = product("xyz", repeat=2)
        prices = {pair: rng.choice([2, 2, 2, 2, 2, 3]) for pair in pairs if rng.random() < 0.95}
        price = stations(tmp_path, version, zones, prices)
        stops = rng.choice(["NS", "NSSE", "NSEW"])
        by_platform = {
            price(*map(ride, chosen[::2], chosen[1::2]))
            for chosen in product(*([f"{stop}1", f"{stop}2"] for stop in stops))
        }
        found = price(*map(ride, stops[::2], stops[1::2]))
        assert by_platform == {found} or (found == "ambiguous" and len(by_platform) > 1)
        seen.add(found)
    assert {"2.00", "ambiguous"} <= seen


@pytest.mark.parametrize(("version", "expected"), [(1, "2.00"), (2, "32.00")])
def test_sixteen_legs_between_large_stations(tmp_path, version, expected):
    def price(places):
        zones = {f"{one}{number}": f"z{number % places}" for one in "NSE" for number in range(500)}
        prices = dict.fromkeys(product(set(zones.values()), repeat=2), 2)
        stops = "NS" * 8 + "E"
        return stations(tmp_path, version, zones, prices)(*map(ride, stops, stops[1:]))

    assert [price(10), price(40)] == [expected, "ambiguous"]


def test_combinations_have_a_limit_even_if_they_agree(tmp_path):
    zones = {f"{one}{number}": f"z{number}" for one in "NS" for number in range(40)} | {"E1": "z0"}
    prices = dict.fromkeys(product(set(zones.values()), repeat=2), 2)
    listed = "fare_product_id,from_area_id,to_area_id,rule_priority,network_id\nz0-z0,,,0,"
    listed += "".join(f"\nz0-z0,z{number},,0,elsewhere" for number in range(40))
    price = stations(tmp_path, 2, zones, prices, fare_leg_rules=listed)
    assert [price(ride("N", "E")), price(ride("N", "S"))] == ["2.00", "ambiguous"]

    there_and_back = ride("E", "N"), ride("N", "E")
    joins = "from_network_id,to_network_id\nfast,fast"
    assert stations(tmp_path, 2, zones, prices)(*there_and_back) == "4.00"
    price = stations(tmp_path, 2, zones, prices, fare_leg_join_rules=joins)
    assert price(*there_and_back) == "ambiguous"

    # Each platform's group could give another transfer, so the 40 stay apart after the first leg.
    grouped = "leg_group_id,fare_product_id,from_area_id"
    grouped += "".join(f"\ng{number},z0-z0,z{number}" for number in range(40))
    files = {"fare_leg_rules": grouped, "fare_transfer_rules": f"{TRANSFERS}\n,,0,,"}
    price = stations(tmp_path, 2, zones, prices, **files)
    assert [price(*[ride("N", "E")] * count) for count in (1, 2)] == ["2.00", "ambiguous"]


def test_a_join_at_one_platform_leaves_its_station_unsettled(tmp_path):
    price = v2(
        tmp_path,
        "fare_product_id\nfull",
        stops=NETWORK["stops"] + "\nA2,A | 2,,A",
        stop_times="",
        fare_leg_join_rules="from_network_id,to_network_id,from_stop_id,to_stop_id\ncity,city,A1,A1",
    )
    prices = [price(ride("C", stop), ride(stop, "D")) for stop in ("A1", "A2", "A")]
    assert prices == ["2.60", "5.20", "ambiguous"]


def test_many_networks_with_one_fare_need_no_route(tmp_path):
    price = v2(
        tmp_path,
        RULES + "".join(f"\ng{number},n{number},,full," for number in range(40)),
        routes="route_id,network_id" + "".join(f"\nr{number},n{number}" for number in range(40)),
    )
    assert price(*[ride("A", "C", route=None)] * 3) == "7.80"
