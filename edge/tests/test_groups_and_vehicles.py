"""Legs for several passengers, and legs that name a vehicle type."""

import json
import random

import msgspec
import pytest
from veilway_edge import FareError, Leg
from veilway_edge.keys import add_key
from veilway_edge.provider import Loader
from veilway_files import InputError

from edge.tests.tariffs import V1, V2, gtfs, ride
from infra.harness.edges import plans

TYPES = [
    ("classic", "bicycle", "human", {"default_pricing_plan_id": "bike"}),
    ("electric", "bicycle", "electric_assist", {"pricing_plan_ids": ["ebike"]}),
    ("kick", "scooter_standing", "electric", {"default_pricing_plan_id": "ebike"}),
    ("van", "car", "electric", {"pricing_plan_ids": ["bike", "car"]}),
]


def load(folder, settings):
    add_key(folder / "edge.keys")
    (folder / "edge.toml").write_text(settings)
    return Loader(folder / "edge.toml").load().pricer


def rentals(folder, settings=""):
    names = ("vehicle_type_id", "form_factor", "propulsion_type")
    types = [dict(zip(names, one, strict=False)) | one[-1] for one in TYPES]
    (folder / "types.json").write_text(json.dumps({"data": {"vehicle_types": types}}))
    (folder / "plans.json").write_text(plans(bike=1, ebike=2, car=9))
    return load(folder, f'tariff = "plans.json"\nvehicle_types = "types.json"\n{settings}')


def figures(pricer, *legs):
    return pricer.figures([msgspec.convert(legs, list[Leg])])


def cents(pricer, *legs):
    try:
        return figures(pricer, *legs).amount
    except FareError as error:
        return error.code


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("classic", 110),
        ("electric", 210),
        ("bicycle/electric_assist", 210),
        ("scooter/*", 210),
        ("SCOOTER_STANDING/ELECTRIC", 210),
        ("bicycle/*", "ambiguous"),
        ("van", "no-rule"),
        ("bicycle", "unknown-vehicle-type"),
        ("moped/*", "unknown-vehicle-type"),
    ],
)
def test_a_vehicle_type_stands_for_its_plan(tmp_path, wanted, expected):
    assert cents(rentals(tmp_path), {"vehicle_type": wanted, "minutes": 10}) == expected


def test_the_provider_and_the_leg_can_each_choose_the_plan(tmp_path):
    pricer = rentals(tmp_path, '[vehicle_plans]\nvan = "car"\n"bicycle/*" = "bike"')
    assert cents(pricer, {"vehicle_type": "car/*", "minutes": 10}) == 910
    assert cents(pricer, {"vehicle_type": "bicycle/*", "minutes": 10}) == 110
    assert cents(pricer, {"vehicle_type": "van", "plan": "ebike", "minutes": 10}) == 210


def test_a_file_that_has_no_vehicle_types_is_refused(tmp_path):
    (tmp_path / "plans.json").write_text(plans(bike=1))
    with pytest.raises(InputError, match="no GBFS vehicle_types file"):
        load(tmp_path, 'tariff = "plans.json"\nvehicle_types = "plans.json"')


def test_passengers_each_pay_and_emit_unless_they_share_a_vehicle(tmp_path):
    settings = "[seats]\ncar = 4\n[co2]\ngrams_per_km = 10\n[[discounts]]\namount = 0.5"
    pricer, group = rentals(tmp_path, settings), {"minutes": 10, "km": 3, "passengers": 5}
    bikes, cars = (figures(pricer, group | {"plan": plan}) for plan in ("bike", "car"))
    assert (bikes.amount, bikes.co2_grams) == (5 * 110 - 50, 5 * 30)
    assert (cars.amount, cars.co2_grams) == (2 * 910 - 50, 2 * 30)
    assert (bikes.seconds, bikes.metres) == (cars.seconds, cars.metres) == (600, 3_000)


def test_the_settings_of_a_tariffs_only_plan_hold_for_a_leg_that_names_none(tmp_path):
    (tmp_path / "plans.json").write_text(plans(car=10))
    settings = '[seats]\ncar = 4\n[co2.by]\ncar = 100\n[[discounts]]\npercent = 50\nonly = ["car"]'
    pricer = load(tmp_path, f'tariff = "plans.json"\n{settings}')
    priced = figures(pricer, {"vehicle_type": "car/*", "minutes": 10, "km": 1, "passengers": 4})
    assert (priced.amount, priced.co2_grams) == (505, 100)


@pytest.mark.parametrize("fares", [V1, V2], ids=["v1", "v2"])
def test_a_group_pays_what_its_members_would_alone(tmp_path, fares):
    gtfs(tmp_path, fares)
    pricer, draw = load(tmp_path, 'tariff = "feed.zip"'), random.Random(19)
    legs = [ride("A", "SUM", "10:00"), ride("SUM", "C", "10:20")]
    assert cents(pricer, *legs) < sum(cents(pricer, one) for one in legs), "there is a transfer"
    for _ in range(20):
        counts = [draw.randint(1, 5) for _ in legs]
        alone = sum(
            cents(pricer, *(one for one, count in zip(legs, counts, strict=True) if count > member))
            for member in range(max(counts))
        )
        group = (one | {"passengers": count} for one, count in zip(legs, counts, strict=True))
        assert cents(pricer, *group) == alone
