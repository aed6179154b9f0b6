"""GBFS and GTFS fares, worked out by hand, and the commands that a provider sets up with."""

import http.server
import json
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest
from veilway_edge.fares import Passes
from veilway_edge.source import Source
from veilway_files import InputError

from edge.tests.tariffs import NETWORK, SAVED, V1, V2, fare, gbfs, gtfs, read, ride
from infra.harness.operator import Operator


def test_gbfs_charges_each_interval_begun(tmp_path):
    steps = [
        {"start": 30, "end": 60, "rate": 3, "interval": 0},
        {"start": 60, "rate": "0.10", "interval": 5},
        {"start": 90, "end": 91, "rate": -0.5, "interval": 1},
    ]
    tariff = read(gbfs(tmp_path, per_min_pricing=steps))
    prices = [
        fare(tariff, {"minutes": minutes}) for minutes in (0, 30, 30.01, 60, 60.5, 65, 65.1, 95)
    ]
    assert prices == ["1.00", "1.00", "4.00", "4.00", "4.10", "4.10", "4.20", "4.20"]
    assert fare(tariff, {"km": 3}) == "missing-field"


def test_a_ride_that_ends_at_a_segments_start_pays_none_of_it(tmp_path):
    beyond = [{"start": 8, "end": 12, "rate": 2, "interval": 1}]
    tariff = read(gbfs(tmp_path, per_km_pricing=beyond))
    prices = [fare(tariff, {"km": km}) for km in (8, 8.01, 9, 12, 12.01)]
    assert prices == ["1.00", "3.00", "3.00", "9.00", "9.00"]


def test_a_gbfs_cap_holds_for_each_period_over_consecutive_legs(tmp_path):
    each = [{"start": 0, "rate": 0.5, "interval": 1}]
    cap = {"duration": 720, "price": 15}
    tariff = read(gbfs(tmp_path, per_min_pricing=each, per_km_pricing=each, fare_capping=cap))
    short = {"minutes": 20, "km": 0}
    assert [fare(tariff, short), fare(tariff, short, short)] == ["11.00", "15.00"]
    assert (
        fare(tariff, *({**short, "depart": f"2026-05-04T{hour}:00"} for hour in ("08", "21")))
        == "22.00"
    )
    assert [fare(tariff, {"minutes": 724, "km": km}) for km in (0, 3)] == ["17.00", "ambiguous"]
    assert fare(tariff, {"minutes": 800, "km": 3}) == "30.00"


def test_a_pass_is_refused_unless_the_provider_says_that_it_is_none(tmp_path):
    rates = [{"start": 30, "rate": 1, "interval": 1}]
    for plan, expected in [
        ({"name": "Basic"}, "pass"),
        ({"name": "Single ride"}, "1.00"),
        ({"name": [{"text": "Day Pass", "language": "en"}], "per_min_pricing": rates}, "pass"),
        ({"name": "Passenger bike", "per_min_pricing": rates}, "1.00"),
    ]:
        assert fare(read(gbfs(tmp_path, **plan)), {"minutes": 5}) == expected
        assert fare(read(gbfs(tmp_path, **plan), single_rides=["p"]), {"minutes": 5}) == "1.00"


@pytest.mark.parametrize("saved", SAVED)
def test_fares_v1(tmp_path, saved):
    price = partial(fare, gtfs(tmp_path, V1, SAVED[saved]))
    assert [price(ride("A", "SUM", route=None)), price(ride("A1", "C"))] == ["2.00", "3.50"]
    assert price(ride("A", "C", route="express")) == "9.00"
    assert price(ride("A", "SUM", "08:00"), ride("SUM", "C", "09:00")) == "3.50"
    assert price(ride("A", "SUM", "08:00"), ride("SUM", "C", "09:01")) == "4.00"
    assert (
        price(ride("A", "SUM"), ride("SUM", "C"))
        == price(ride("A", "C", route=None))
        == "missing-field"
    )
    assert [price(ride("C", "D")), price(ride("A", "Z")), price(ride("A", "C", route="x"))] == [
        "no-rule",
        "unknown-stop",
        "unknown-route",
    ]


@pytest.mark.parametrize("saved", SAVED)
def test_fares_v2(tmp_path, saved):
    price = partial(fare, gtfs(tmp_path, V2, SAVED[saved]))
    times = ["06:59", "07:00", "09:00", "2026-05-04T05:30Z", "2026-05-01T08:00", "2026-05-03T08:00"]
    assert [price(ride("A1", "C", at)) for at in times] == [
        "2.00",
        "3.00",
        "2.00",
        "3.00",
        "2.00",
        "2.00",
    ]
    assert price(ride("A", "C", "10:00", rider_category="child")) == "1.00"
    card = ride("SUM", "C", "10:30", "express", fare_media="card")
    assert [price(card), price({**card, "fare_media": None})] == ["8.00", "missing-field"]
    assert price({**card, "route": None}) == "missing-field"
    assert [price(ride("C", "D", "10:00")), price(ride("C", "A", "10:00"))] == ["pass", "no-rule"]
    assert price(ride("D", "A", "2026-08-24T08:00")) == "expired"

    local = [ride("A", "SUM", at) for at in ("10:00", "10:20", "10:40", "11:50")]
    assert [price(*local[:count]) for count in (2, 3, 4)] == ["2.25", "4.25", "6.25"]
    assert [price(local[0], card), price(card, local[2])] == ["10.25", "3.00"]


@pytest.mark.parametrize(
    ("transfers", "expected"),
    [
        ("local,local,1,,,0,reduced", "4.00"),
        ("local,local,1,,,0,day", "4.00"),
        ("passes,passes,1,,,0,", "4.00"),
        ("local,local,1,600,1,0,\nlocal,local,2,3600,1,0,change", "2.25"),
    ],
    ids=["another rider's", "a pass", "a product's that was not bought", "the second in time"],
)
def test_a_transfer_holds_only_if_this_rider_has_it(tmp_path, transfers, expected):
    files = {
        **V2,
        "fare_products": V2["fare_products"] + "\nreduced,Reduced,child,,0.10,EUR",
        "fare_leg_rules": "leg_group_id,fare_product_id\nlocal,one\npasses,day",
        "fare_transfer_rules": V2["fare_transfer_rules"].partition("\n")[0] + "\n" + transfers,
    }
    legs = [ride("A", "SUM", "10:00"), ride("SUM", "C", "10:20")]
    assert fare(gtfs(tmp_path, files), *legs) == expected


def test_a_station_is_in_its_platforms_zone(tmp_path):
    stops = NETWORK["stops"].replace("North,1,", "North,3,").replace("1,,A", "1,1,A")
    assert fare(gtfs(tmp_path, {**V1, "stops": stops}), ride("A", "SUM")) == "2.00"


def test_without_priorities_an_empty_area_is_every_unlisted_one_and_joined_legs_are_one(tmp_path):
    rules = "network_id,from_area_id,to_area_id,fare_product_id\ncity,in,out,peak\ncity,in,,one"
    files = {
        **V2,
        "fare_leg_rules": rules,
        "fare_leg_join_rules": "from_network_id,to_network_id\ncity,city",
    }
    price = partial(fare, gtfs(tmp_path, files))
    assert [price(ride("A", "C")), price(ride("A", "D"))] == ["3.00", "2.00"]
    assert [price(ride("A", "SUM"), ride(start, "C")) for start in ("SUM", "A")] == ["3.00", "5.00"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "has no fares"),
        (
            {**V1, "fare_attributes": V1["fare_attributes"].replace("3.50", "free")},
            "row 3, column price",
        ),
        (
            {**V1, "fare_attributes": V1["fare_attributes"].replace("3.50", "3,50")},
            "row 3: it has more cells",
        ),
        (
            {**V1, "fare_attributes": V1["fare_attributes"].replace("0,EUR,1", "0,CHF,1")},
            "CHF and EUR",
        ),
        ({**V2, "calendar": V2["calendar"].replace("20260823", "8/23/26")}, "column end_date"),
    ],
)
def test_a_bad_feed_is_named_by_file_row_and_column(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        gtfs(tmp_path, files)


def test_a_feed_is_found_inside_folders(tmp_path):
    def pack(*folders):
        with zipfile.ZipFile(tmp_path / "feed.zip", "w") as feed:
            feed.writestr("README.txt", "Our timetable")
            feed.writestr("__MACOSX/stops.txt", "")
            for folder, price in folders:
                for name, text in (NETWORK | V1).items():
                    feed.writestr(f"{folder}/{name}.txt", text.replace("2.00", price))
        return tmp_path / "feed.zip"

    with pytest.raises(InputError, match='feeds in "out/bus/" and "out/tram/"'):
        read(pack(("out/bus", "2.00"), ("out/tram", "2.00")))
    packed = pack(("out/2026", "2.00"), ("out/2026/old", "1.00"))
    with zipfile.ZipFile(packed) as feed:
        feed.extractall(tmp_path / "unpacked")
    for path in (packed, tmp_path / "unpacked"):
        assert fare(read(path), ride("A", "SUM")) == "2.00"

    source = Source("unpacked", tmp_path)
    before = source.version()
    with (tmp_path / "unpacked/out/2026/fare_attributes.txt").open("a") as fares:
        fares.write("\nnight,5.00,EUR,0,")
    assert source.version() != before


def test_a_tariff_at_a_url_is_fetched_again_only_when_it_changes(tmp_path):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = Source(f"http://127.0.0.1:{server.server_port}/plans.json?key=secret", Path())
        with pytest.raises(
            InputError, match=r"^the tariff at its URL answers with HTTP status 404"
        ):
            source.version()
        gbfs(tmp_path, name="Flat")
        assert source.version() == source.version()
        assert fare(source.read(Passes(), None), {}) == "1.00"
        server.shutdown()


def test_a_provider_sets_up_checks_and_prices_offline(veilway, embedded):
    gbfs(Path(), per_min_pricing=[{"start": 0, "rate": 0.44, "interval": 1}], is_taxable=True)
    with Operator(embedded) as operator:
        remote = ["--url", embedded.url, "--key", operator.key]
        token = veilway("provider", "add", "bikes", *remote).stdout
        veilway("edge", "init", "--url", embedded.url, "--token", token, "--tariff", "plans.json")
        assert "Connected as bikes" in veilway("edge", "check").stdout
        veilway("provider", "delete", "bikes", *remote)
        assert "no valid API key" in veilway("edge", "check", fails=True).stderr
    assert {Path(name).stat().st_mode & 0o777 for name in ("edge.toml", "edge.keys")} == {0o600}
    printed = veilway("edge", "price", "--plan", "p", "--minutes", "11,5").stdout
    assert printed == "6.28 USD, with tax to add; 11.5 min; distance unknown; CO2 unknown.\n"
    with Path("edge.toml").open("a") as config:
        config.write("[[discounts]]\npercent = 12.5\n[[discounts]]\namount = 0.5\nonly = ['p']\n")
    assert (
        json.loads(veilway("edge", "price", "--minutes", 12, "--plan", "p", "--json").stdout)[
            "total"
        ]
        == "5.00"
    )
    Path("edge.toml").write_text("tarif = 'plans.json'")
    assert "unknown field `tarif`" in veilway("edge", "check", fails=True).stderr
