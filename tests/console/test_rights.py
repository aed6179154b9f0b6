"""Every page and action refuses whoever the API would refuse, and every forged form."""

import html
import re

import pytest
from veilway_gateway.console.app import PLATFORM_ROUTERS, TENANT_ROUTERS

from infra.harness.operator import Operator, bearer
from tests.console import files
from tests.support.rounds import TERMS

SCOPES = {"venues", "faces", "providers", "devices", "keys", "usage"}
BOUNDS = {"left": 0, "bottom": 0, "right": 9, "top": 9}
POINT = {"x": 0, "y": 0, "longitude": 0, "latitude": 0}
ISSUER = {"issuer": "https://a.example", "audience": "app"}

# What each route of a tenant takes, with a form that it would accept. A new route fails the first
# test until it is listed here.
RIGHTS = {
    "venues": {
        "GET venues": {},
        "GET venues/{venue}": {},
        "GET venues/{venue}/plan": {},
        "GET venues/{venue}/settings": {},
        "GET venues/{venue}/versions": {},
        "POST venues/{venue}/quotas": {},
        "POST venues/{venue}/rollback": {},
        "POST venues/{venue}/plan": {"file": b"a"},
        "POST venues/{venue}/plan/bounds": BOUNDS,
        "POST venues/{venue}/zones": {"file": b"a"},
        "POST venues/{venue}/control-points": POINT,
        "POST venues/{venue}/control-points/table": {"file": b"a"},
        "POST venues/{venue}/remove": {"part": "all"},
        "POST venues/{venue}/delete": {},
        "GET imports": {},
        "POST imports": {"venue": "new", "survey": b"a"},
        "POST imports/sample": {},
        "GET imports/{draft}": {},
        "POST imports/{draft}/confirm": {},
        "POST imports/{draft}/discard": {},
    },
    "usage": {"GET cost": {}, "GET cost/csv": {}},
    "providers": {
        "GET providers": {},
        "GET providers/{provider}": {},
        "POST providers/{provider}/reset": {},
        "POST providers/{provider}/delete": {},
        "GET statistics": {},
        "GET statistics/{round}": {},
        "GET statistics/{round}/csv": {},
        "POST statistics/{round}/delete": {},
    },
    "keys": {
        "GET keys": {},
        "POST keys": {"name": "new", "scopes": "keys"},
        "POST keys/{key}/revoke": {},
        "GET audit": {},
    },
    "faces": {"GET face": {}, "POST face": {}},
    "devices faces": {
        "GET people": {},
        **{f"POST people{action}": {"person": "p"} for action in ("", "/export", "/erase")},
    },
    "admin": {
        "GET settings": {},
        "POST settings/budget": {"dollars": 1},
        "POST settings/budget/remove": {},
        "POST settings/suspend": {},
        "POST settings/resume": {},
        "POST settings/issuer": ISSUER,
        "POST settings/issuer/remove": {},
        "POST settings/delete": {},
        "GET /console/tenants": {},
        "POST /console/tenants": {"name": "new"},
    },
}
ROUTES = {route: form for routes in RIGHTS.values() for route, form in routes.items()}
OTHERS = {"GET /", "GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /audit"}


def send(visitor, route, names, **changes):
    method, path = route.format(**names).split()
    if method == "GET":
        return visitor.open(path)
    form = ROUTES[route] | changes
    uploads = {name: ("a", form.pop(name)) for name in ("file", "survey") if name in form}
    return visitor.submit(path, uploads or None, **form)


def problem(reply):
    return reply.status_code, html.unescape(re.search(r'id="problem">(.*)</p>', reply.text)[1])


@pytest.fixture
def names(operator, hall, visit):
    """Of what the tenant has, which the test must leave as it is."""
    operator.put_venue("sample", hall)
    operator.token(person="p")
    profile = {"currency": "EUR", "digits": 2, "encryption_key": "a" * 64, "signing_key": "b" * 64}
    for name in ("bikes", "cabs", "rail"):
        token = operator.call("POST", "/keys", {"name": name, "provider": name})["secret"]
        operator.call("PUT", "/edge/profile", {**profile, "catalogue": {}}, bearer(token))
    terms = {**TERMS, "patience": 1, "providers": ["bikes", "cabs", "rail"]}
    opened, owner = operator.call("POST", "/statistics", terms), visit()
    draft = owner.upload("yard", "a.csv", files.survey_text(20).encode())
    known = {"venue": "hall", "provider": "bikes", "key": "cabs", "round": opened["id"]}
    last = operator.call("GET", "/audit")[0]["id"]
    yield known | {"draft": draft.rpartition("/")[2]}
    changes = [one for one in operator.call("GET", "/audit") if one["id"] > last]
    assert [one for one in changes if not one["subject"].startswith(("test-", operator.name))] == []
    assert "Confirm" in owner.report(draft)


def key_with(operator, scopes):
    wanted = {"name": f"test-{'-'.join(sorted(scopes))}", "scopes": list(scopes)}
    return operator.call("POST", "/keys", wanted)["secret"]


def test_every_route_has_its_rights_listed():
    def routes(routers):
        every = (route for router in routers for route in router.routes)
        return {f"{method} {route.path}" for route in every for method in route.methods}

    of_tenant = {route.replace(" /", " ") for route in routes(TENANT_ROUTERS)}
    of_platform = {route.replace(" /", " /console/") for route in routes(PLATFORM_ROUTERS) - OTHERS}
    assert of_tenant | of_platform == ROUTES.keys()


def test_every_route_refuses_a_key_that_lacks_its_scope(operator, names, visit):
    without = {scope: visit(key_with(operator, SCOPES - {scope})) for scope in SCOPES}
    for right, routes in RIGHTS.items():
        for route in routes:
            for scope in right.split():
                visitor, why = without.get(scope), f"the key lacks the scope: {scope}"
                if scope == "admin":
                    visitor, why = visit(), "only the administrator's key allows this"
                assert problem(send(visitor, route, names)) == (403, why), route
    assert without["keys"].open("/console/audit").status_code == 403

    for right in RIGHTS.keys() - {"admin"}:
        visitor = visit(key_with(operator, right.split()))
        for route in (route for route in RIGHTS[right] if route.startswith("GET")):
            is_missing = route in ("GET venues/{venue}/plan", "GET statistics/{round}/csv")
            assert send(visitor, route, names).status_code == (404 if is_missing else 200), route
    keeper = visit(key_with(operator, ["keys", "usage"]))
    assert problem(keeper.submit("keys", name="more", scopes="venues"))[0] == 403
    assert problem(keeper.submit("keys", name="more", provider="bikes"))[0] == 403


@pytest.mark.platform("distributed")
def test_no_route_reaches_another_tenants_data(operator, names, visit):
    with Operator(operator.deployment) as other:
        intruder = visit(other.key)
        for route in ROUTES:
            assert send(intruder, route, names).status_code == 403, route
        assert intruder.open(f"/console/audit?tenant={operator.name}").status_code == 403
        assert "hall" not in intruder.open("/console/audit").text

        intruder.tenant = other.name
        for route in (route for route, form in ROUTES.items() if "{" in route or "person" in form):
            assert send(intruder, route, names).status_code == 404, route
        for route in ("venues", "providers", "statistics", "keys", "audit", "cost/csv"):
            page = intruder.open(route).text
            assert not re.search(f"hall|yard|bikes|2026-05-04|{operator.name}", page), route


def test_every_route_refuses_strangers_and_forged_forms(operator, names, visit):
    admin = visit(operator.deployment.settings["admin_key"])
    other_token, stranger = visit().token, visit()
    stranger.cookies.clear()
    for route in ROUTES:
        reply = send(stranger, route, names)
        if route.startswith("GET"):
            assert reply.headers["Location"].startswith("/console/sign-in?next="), route
            continue
        assert reply.status_code == 401, route
        for token in ("", other_token, "é"):
            refusal = problem(send(admin, route, names, token=token))
            assert refusal == (403, "the form is not of this visit: load the page again"), route
        for header in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://127.0.0.1:1"}):
            admin.headers = header
            refusal = problem(send(admin, route, names))
            assert refusal == (403, "the form was sent from another site"), route
        admin.headers = {}
    assert admin.submit("/console/sign-out", token="").status_code == 403


def test_a_suspended_tenant_stores_nothing(operator, hall, visit):
    visitor = visit()
    draft = visitor.upload("yard", "a.csv", b"").rpartition("/")[2]
    operator.call("PUT", f"/tenants/{operator.name}/suspension", headers=operator.admin)
    stores = [route for route in RIGHTS["venues"] if route.startswith("POST")] + ["POST face"]
    for route in stores:
        status = send(visitor, route, {"venue": "hall", "draft": draft}).status_code
        assert (status != 423) == route.endswith(("rollback", "delete", "discard")), route
