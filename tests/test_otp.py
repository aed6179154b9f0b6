"""OpenTripPlanner's responses, in the shapes that its GTFS GraphQL schema gives them."""

import json

import pytest
import veilway

TABLES = {"feeds": {"F": "rail"}, "agencies": {"F:2": "buses"}, "networks": {"city": "bikes"}}
EIGHT = "2026-05-04T08:00:00+02:00"
NOWHERE = {"stop": None, "rentalVehicle": None, "vehicleRentalStation": None}
CITY = {"rentalNetwork": {"networkId": "city"}}
EBIKE = {"formFactor": "BICYCLE", "propulsionType": "ELECTRIC_ASSIST"}


def leg(mode, origin=None, **fields):
    """As the manual's query gives it."""
    return {
        "mode": mode,
        "duration": 600.0,
        "distance": 2500.0,
        "rentedBike": False,
        "rideHailingEstimate": None,
        "start": {"scheduledTime": EIGHT, "estimated": None},
        "route": None,
        "agency": None,
        "from": NOWHERE | (origin or {}),
        "to": {"stop": None},
        **fields,
    }


def train(agency="F:1", **fields):
    ids = {"route": {"gtfsId": f"{agency[0]}:r:1"}, "agency": {"gtfsId": agency}}
    end = {"stop": {"gtfsId": "F:B"}}
    return leg("RAIL", {"stop": {"gtfsId": "F:at:49:1"}}, to=end, rentedBike=None, **ids | fields)


def without(given, *names):
    return {name: value for name, value in given.items() if name not in names}


def read(*legs, **tables):
    (itinerary,) = veilway.read_otp({"legs": legs}, **tables or TABLES)
    return itinerary


SPAN = {"minutes": 10, "km": 2.5}
TRAIN = {"provider": "rail", "route": "r:1", "from": "at:49:1", "to": "B", "depart": EIGHT, **SPAN}
RENTED = {"provider": "bikes", "depart": EIGHT, **SPAN}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (leg("WALK"), {"mode": "walk", **SPAN}),
        (leg("BICYCLE"), {"mode": "bicycle", **SPAN}),
        (leg("CAR"), {"mode": "car", **SPAN}),
        # The walk from the dock starts at a rental place too.
        (leg("WALK", {"vehicleRentalStation": CITY}), {"mode": "walk", **SPAN}),
        (leg("CARPOOL"), RENTED | {"provider": "mode:CARPOOL"}),
        (train(), TRAIN),
        (train("F:2"), TRAIN | {"provider": "buses"}),
        (train("G:2"), TRAIN | {"provider": "agency:G:2"}),
        (without(train("G:2"), "agency"), TRAIN | {"provider": "feed:G"}),
        (
            train(start={"scheduledTime": EIGHT, "estimated": {"time": "2026-05-04T06:07:00Z"}}),
            TRAIN | {"depart": "2026-05-04T06:07:00Z"},
        ),
        (
            without(train(end={"scheduledTime": "2026-05-04T06:31:30Z"}), "duration", "distance"),
            without(TRAIN, "km") | {"minutes": 31.5},
        ),
        (
            leg("BICYCLE", {"rentalVehicle": CITY | {"vehicleType": EBIKE}}, rentedBike=True),
            RENTED | {"vehicle_type": "bicycle/electric_assist"},
        ),
        (
            leg("SCOOTER", {"vehicleRentalStation": CITY}, rentedBike=True),
            RENTED | {"vehicle_type": "scooter/*"},
        ),
        (leg("CAR", rideHailingEstimate={"provider": {"id": "city"}}), RENTED),
    ],
)
def test_each_kind_of_leg(given, expected):
    assert read(given) == [expected]


def test_a_rental_past_a_via_point_is_one_ride_and_a_second_rental_another():
    docked = leg("BICYCLE", {"vehicleRentalStation": CITY}, rentedBike=True)
    further = [leg("BICYCLE", rentedBike=True, duration=seconds) for seconds in (663, 753)]
    legs = read(docked | {"duration": 384}, *further, docked)
    assert [(one["minutes"], one["km"]) for one in legs] == [(30, 7.5), (10, 2.5)]


def test_a_response_or_any_part_of_it():
    itineraries = [{"legs": [train()]}, {"legs": [train(), train()]}]
    connection = {"edges": [{"node": one} for one in itineraries], "routingErrors": []}
    response = {"data": {"planConnection": connection}}
    for given in [
        response,
        json.dumps(response),
        json.dumps(response).encode("utf-8-sig"),
        {"data": {"plan": {"itineraries": itineraries}}},
        connection,
        connection["edges"],
        itineraries,
    ]:
        assert veilway.read_otp(given, **TABLES) == [[TRAIN], [TRAIN, TRAIN]]
    assert veilway.read_otp({"data": {"planConnection": {"edges": []}}}) == []


@pytest.mark.parametrize(
    ("given", "needed"),
    [
        (without(train(), "mode"), "`mode`"),
        (without(train(), "route"), "`route { gtfsId }`"),
        (without(train(), "agency"), "`agency { gtfsId }`"),
        (without(train(), "start"), "`start { scheduledTime }`"),
        (train(start={"scheduledTime": "8:00"}), "times such as"),
        (train(distance="far"), "numbers for"),
        (without(leg("BICYCLE"), "rentedBike"), "`rentedBike`"),
        (without(leg("CAR"), "rideHailingEstimate"), "`rideHailingEstimate { provider"),
        (leg("BICYCLE", rentedBike=True), "`rentalNetwork { networkId }`"),
        (leg("CAR", rideHailingEstimate={"productName": "X"}), "`rideHailingEstimate { provider"),
    ],
)
def test_a_field_that_could_change_the_price_is_asked_for(given, needed):
    with pytest.raises(veilway.InvalidInputError) as raised:
        read(leg("WALK"), given)
    assert f"leg 1 of itinerary 0 needs {needed}" in str(raised.value)


def test_an_app_that_rents_nothing_need_not_ask_what_is_rented():
    car = without(leg("CAR"), "rentedBike", "rideHailingEstimate")
    assert read(car, feeds={}) == [{"mode": "car", **SPAN}]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ("<html>", "is not JSON"),
        ({"errors": [{"message": "Validation error"}]}, "has an error: Validation error"),
        ({"data": {"stops": []}}, "has no `legs`"),
        ({"edges": [None]}, "has no `legs`"),
        (" " * 20_000_001, "limit of 20 MB"),
    ],
    ids=range(5),
)
def test_what_is_no_plan_is_refused(response, cause):
    with pytest.raises(veilway.InvalidInputError, match=cause):
        veilway.read_otp(response)
