"""How a visit begins and ends, and what the browser is told to allow."""

import time

import httpx
import pytest
from sqlalchemy import func, select
from veilway_platform.documents import NewKey
from veilway_platform.problems import ProblemError
from veilway_platform.store import schema, visits
from veilway_platform.store.pruning import prune

from infra.stack.deployment import Deployment


def sign_in(operator, key, headers=None, **fields):
    url = f"{operator.deployment.url}/console/sign-in"
    return operator.http.post(url, data={"key": key, **fields}, headers=headers)


def test_the_cookie_is_out_of_reach_and_is_not_the_key(operator):
    cookie = sign_in(operator, f" {operator.key}\n").headers["Set-Cookie"]
    value, *flags = cookie.split("; ")
    assert sorted(flags) == ["HttpOnly", "Path=/console", "SameSite=strict"]
    assert operator.key[4:] not in cookie
    secret = value.partition("=")[2]
    for headers in ({"Cookie": value}, {"Authorization": f"Bearer {secret}"}):
        assert operator.http.get("/venues", headers=headers).status_code == 401
    behind_tls = {"Origin": "https://a.example", "Host": "a.example"}
    assert "Secure" in sign_in(operator, operator.key, behind_tls).headers["Set-Cookie"]
    log = operator.deployment.processes["gateway"].log.read_text()
    assert f"{operator.deployment.url}/console/" in log
    assert secret not in log and operator.key not in log


def test_only_an_operator_signs_in_and_only_from_the_console(operator):
    token = operator.call("POST", "/keys", {"name": "edge", "provider": "bikes"})["secret"]
    for key, headers, status in [
        ("nonsense", None, 401),
        (operator.token(), None, 401),
        (token, None, 403),
        (operator.key, {"Sec-Fetch-Site": "cross-site"}, 403),
        (operator.key, {"Origin": "null"}, 403),
    ]:
        reply = sign_in(operator, key, headers)
        assert (reply.status_code, reply.headers.get("Set-Cookie")) == (status, None)
        assert key not in reply.text
    for wanted in ("//a.example/console/", "https://a.example", "/console/tenants?a=b"):
        going = sign_in(operator, operator.key, next=wanted).headers["Location"]
        assert going == (wanted if wanted.startswith("/console/") else "/console/")


def test_signing_out_ends_the_visit_for_a_copy_of_its_cookie_too(visit):
    visitor, other = visit(), visit()
    copy = httpx.Cookies(visitor.cookies)
    visitor.submit("/console/sign-out")
    visitor.cookies = copy
    assert (visitor.open("venues").status_code, other.open("venues").status_code) == (303, 200)


def test_every_reply_has_a_policy_with_nothing_unsafe(visit):
    visitor = visit()
    for path in ("venues", "nowhere", "/console/sign-in", "/console/static/icons.svg", "cost/csv"):
        headers = visitor.open(path).headers
        rules = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
        assert set(rules.values()) == {"'none'", "'self'"}
        assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert (headers["Cache-Control"] == "no-store") != ("static" in path)


def test_bad_addresses_and_fields_get_a_message(visit, hall):
    visitor = visit()
    for path, cause in {
        "cost?from=2030-01-02&to=2030-01-01": "is after",
        "cost?from=0001-01-01": "10 years at most",
        "cost?by=day": "by.0",
        "audit?before=0": "before",
        "venues/hall?floor=%00": "the map has no floor",
        "venues/hall?tool=../base": "tool",
        "imports?venue=a%20b": "venue",
    }.items():
        reply = visitor.open(path)
        assert reply.status_code == 422 and cause in reply.text, path
    assert visitor.open("/console/tenants/%00/venues").status_code == 404
    for fields in (
        {"x": [1, 2], "y": 1},
        dict.fromkeys(["x", "y", "longitude", "latitude"], "nan"),
    ):
        assert visitor.submit("venues/hall/control-points?floor=0", **fields).status_code == 422
    assert "no point to save" in visitor.submit("venues/hall/control-points?floor=0").text
    assert visitor.submit("face", free_attempts="9" * 70_000).status_code == 413


def test_control_points_can_go_from_all_floors_at_once(operator, visit, hall):
    """Once the survey is in degrees, no floor can be stored while another has any."""
    points = [{"x": x, "y": 0, "longitude": x / 111_319, "latitude": 0} for x in (0, 50)]
    operator.put_site("hall", [{"floor": floor, "control_points": points} for floor in "01"])
    operator.call("PUT", "/venues/hall", hall.document() | {"units": "degrees"})
    reply = visit().submit("venues/hall/remove?floor=0", part="control-points", for_all_floors=True)
    assert reply.is_redirect and operator.call("GET", "/venues/hall/site") == {"floors": []}


def test_a_visit_ends_with_its_time_its_key_or_the_administrators(open_own_platform, monkeypatch):
    store = open_own_platform(admin_key="a" * 32).store
    store.tenants.create("one")
    key = store.api_keys.create("one", NewKey(name="k", scopes=["usage"])).secret
    of_key, of_admin = store.visits.begin(key), store.visits.begin(None)
    assert (store.visits.find(of_key).key.name, store.visits.find(of_admin).key) == ("k", None)
    for admin_key in ("b" * 32, None):
        later = open_own_platform(admin_key=admin_key).store.visits
        assert later.find(of_key).key.name == "k"
        with pytest.raises(ProblemError, match="has ended"):
            later.find(of_admin)

    with store.database.write() as connection:
        connection.execute(schema.api_keys.update().values(expires_at=1))
    with pytest.raises(ProblemError, match="has expired"):
        store.visits.find(of_key)
    with store.database.write() as connection:  # As release 1 revokes it.
        connection.execute(schema.api_keys.delete())
    with pytest.raises(ProblemError, match="has ended"):
        store.visits.find(of_key)

    monkeypatch.setattr(visits, "VISIT_SECONDS", -1)
    with pytest.raises(ProblemError, match="has ended"):
        store.visits.find(store.visits.begin(None))
    prune(store, int(time.time()))
    with store.database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.visits)) == 1


def test_it_can_be_turned_off(tmp_path):
    with Deployment(tmp_path, {"console": "false"}) as platform:
        for path in ("/console", "/console/sign-in", "/console/static/map.js"):
            assert httpx.get(platform.url + path).status_code == 404
        assert "console" not in platform.processes["gateway"].log.read_text()
