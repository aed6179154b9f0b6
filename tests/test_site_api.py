"""A venue's site and kept survey, as operators store them and devices get them."""

import asyncio
import base64
import hashlib
import io
import json
from types import SimpleNamespace

import pytest
from PIL import Image
from veilway_gateway.locate import SiteVersions
from veilway_platform.problems import Code, ProblemError

from infra.harness.operator import bearer
from infra.harness.tapped import TappedDevice
from infra.reference.locate import RandomVenue

BOUNDS = {"left": 0, "bottom": 0, "right": 40, "top": 30}
POINTS = [
    {"x": 0, "y": 0, "longitude": 0, "latitude": 0},
    {"x": 111.3195, "y": 0, "longitude": 0.001, "latitude": 0},
]


def picture():
    Image.new("L", (4, 3)).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def squares(**sides):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {
                "type": "Polygon",
                "coordinates": [[[0, 0], [side, 0], [0, side], [0, 0]]],
            },
        }
        for name, side in sides.items()
    ]
    return {"type": "FeatureCollection", "features": features, "author": "kept"}


def test_devices_get_the_site_behind_the_layout_and_all_plans_at_once(operator, hall):
    token, version = bearer(operator.token()), operator.call("GET", "/venues/hall")["version"]
    plain = operator.http.get("/venues/hall/layout?directory=true", headers=token)

    def fetch(known=""):
        path = "/venues/hall/layout?directory=true&site=true"
        return operator.http.get(path, headers=token | {"If-None-Match": known})

    def site_in(reply):
        return json.loads(reply.content.removeprefix(plain.content))

    empty = fetch(plain.headers["ETag"])
    assert empty.headers["ETag"] == f'"{version}-0"'
    assert site_in(empty) == {
        "version": "0",
        "units": "metres",
        "radius": None,
        "plans": None,
        "floors": [],
    }
    assert operator.call("GET", "/venues/hall/plans", headers=token) == []
    assert operator.call("GET", "/venues/hall/survey") is None

    plan = {"bounds": BOUNDS, "picture": picture()}
    floor = {"floor": "1", "building": None, "control_points": POINTS, "plan": plan}
    floor |= {"zones": squares(hall=9, café=2), "zones_on_earth": False}
    operator.put_site("hall", [floor])
    assert operator.call("GET", "/venues/hall/site") == {"floors": [floor]}
    changed = fetch(empty.headers["ETag"])
    [served] = site_in(changed)["floors"]
    assert [zone["name"] for zone in served["zones"]] == ["café", "hall"]
    assert served["zones"][0]["polygons"] == [[[[0, 0], [2, 0], [0, 2], [0, 0]]]]
    assert served["frame"]["east"] == pytest.approx([1, 0, -55.66], abs=0.01)
    plans = operator.http.get("/venues/hall/plans", headers=token)
    assert plans.json() == [{"floor": "1", "building": None, "media_type": "image/png", **plan}]
    assert site_in(changed)["plans"] == hashlib.sha256(plans.content).hexdigest()
    assert fetch(changed.headers["ETag"]).status_code == 304

    radius = {"base": 1.5, "slope": 0.5, "weak": [[1, 30], [9, 0]]}
    survey = {"version": version, "options": {"a": ["\0"]}, "expected_error_m": 2, "radius": radius}
    operator.call("PUT", "/venues/hall/survey", survey | {"scans": "+/8="})
    assert operator.call("GET", "/venues/hall/survey") == survey | {"scans": None}
    assert operator.call("GET", "/venues/hall/survey?scans=true")["scans"] == "+/8="
    latest = site_in(fetch(changed.headers["ETag"]))
    assert (latest["radius"], latest["floors"]) == (radius, [served])
    again = operator.http.get("/venues/hall/layout?directory=true", headers=token)
    assert (again.content, again.headers["ETag"]) == (plain.content, plain.headers["ETag"])


def test_a_bad_site_or_survey_is_named_and_changes_nothing(operator, hall):
    version = operator.call("GET", "/venues/hall")["version"]

    def site(**floor):
        return "site", {"floors": [{"floor": "G", **floor}]}

    def survey(**fields):
        return "survey", {"version": version, **fields}

    for (part, body), status, cause in [
        (site(zones=squares(a=1, b=0)), 422, "floor G: feature 2 ('b'): a ring"),
        (site(zones=squares(a=1)), 422, "takes control points"),
        (site(zones=squares(a=200), control_points=POINTS), 422, "is not a longitude"),
        (site(control_points=POINTS[:1]), 422, "floor G: control point 1 is the only"),
        (site(plan={"bounds": BOUNDS, "picture": picture()[:-28]}), 422, "cut short"),
        (site(plan={"bounds": BOUNDS, "picture": "é"}), 422, "must be base64"),
        (site(zones={"features": [0] * 1_500_000}), 413, "JSON values"),
        (("site", {"floors": [{}, {}]}), 422, "listed twice"),
        (survey(version="0" * 32), 409, "current map"),
        (survey(options={"grid": float("nan")}), 422, "not a number"),
        (survey(radius={"base": float("inf"), "slope": 0}), 422, "radius.base"),
        (survey(radius={"base": 1, "slope": 0, "weak": [[2, 1], [2, 0]]}), 422, "must rise"),
    ]:
        reply = operator.http.put(
            f"/venues/hall/{part}", content=json.dumps(body), headers=bearer(operator.key)
        )
        assert reply.status_code == status and cause in reply.json()["detail"], reply.text
    assert operator.call("GET", "/venues/hall/site") == {"floors": []}
    assert operator.call("GET", "/venues/hall/survey") is None


def test_a_fix_tells_of_a_new_site_and_stock_outlives_it(operator, hall):
    device = TappedDevice(operator)
    device.venue.prepare(2, batch=2)
    assert hall.locate(device.venue).stocked
    release = device.requests["release"]
    assert device.post("release", release).headers["Veilway-Site"] == "0"
    operator.put_site("hall", [])
    tag = operator.http.get("/venues/hall/layout?site=true", headers=bearer(operator.token()))
    site_version = tag.headers["ETag"].strip('"').partition("-")[2]
    assert device.post("release", release).headers["Veilway-Site"] == site_version != "0"
    assert "Veilway-Site" not in device.post("release", b"nonsense").headers

    first = operator.call("GET", "/venues/hall")
    operator.put_venue("hall", RandomVenue(seed=1))
    assert operator.call("POST", "/venues/hall/rollback") == first
    assert hall.locate(device.venue).stocked


def test_fixes_share_one_lookup_and_outlive_its_failure():
    answers = ["b", "a"]

    def version(_tenant, _venue):
        if not answers:
            raise ProblemError(Code.UNAVAILABLE)
        return answers.pop()

    async def ask_thrice():
        store = SimpleNamespace(sites=SimpleNamespace(version=version))
        versions, seen = SiteVersions(SimpleNamespace(store=store)), []
        for _ in range(3):
            seen.append(set(await asyncio.gather(*(versions.get("t", "v") for _ in range(5)))))
            versions.forget("t", "v")
        return seen

    assert asyncio.run(ask_thrice()) == [{"a"}, {"b"}, {None}]
