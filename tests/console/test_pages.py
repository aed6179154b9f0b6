"""The jobs of cost, providers and access, in Chromium."""

import json
import re

import pytest

from infra.harness.edges import Edge, plans
from infra.harness.operator import bearer
from infra.reference.locate import RandomVenue
from infra.stack.process import wait_until
from tests.console.tab import HOSTILE, command
from tests.support.faces import AGAIN, FACES, OWN
from tests.support.rounds import LOG, SETTINGS, run_round


def status_with(operator, key):
    return operator.http.get("/identity", headers=bearer(key)).status_code


def test_cost_has_the_figures_of_the_command(tab, operator, veilway):
    reference, client = RandomVenue(), operator.client()
    for name in ("hall", "yard"):
        operator.put_tiled_venue(name, reference).locate(client.venue(name), reference)
    operator.calibrate(FACES)
    face = operator.face(client)
    face.enrol(OWN)
    assert face.verify(AGAIN).accepted
    budget = {"dollars": 2 * operator.usage("cost")}
    operator.call("PUT", f"/tenants/{operator.name}/budget", budget, operator.admin)

    tab.follow("Cost")
    for name in ("Protocol", "Venue"):
        tab.page.get_by_label(name, exact=True).check()
    with tab.page.expect_navigation():
        tab.press("Show")
    tab.shows("50.0% of the budget is spent")
    tab.audit("cost")
    by = ["usage", "--by", "kind,protocol,venue"]
    summary = json.loads(command(veilway, operator, *by, "--json").stdout)
    printed = command(veilway, operator, *by).stdout.splitlines()[2:]
    rows = zip(tab.rows("Usage"), [*summary["rows"], summary["total"]], printed, strict=True)
    for (*_, count, seconds, out, cpu, sent, cost, each, _), amounts, line in rows:
        assert re.search(
            rf" {count} +{seconds} .* {out} +\{cost} +\S+ *{re.escape(each)} *$", line
        ), line
        assert cpu == f"${amounts['cpu_seconds'] / 3600 * 0.0625:.6f}"
        assert sent == f"${amounts['bytes_out'] / 1e9 * 0.09:.6f}"
    charts = tab.page.locator(".charts h3").all_inner_texts()
    assert sorted(charts) == ["face · ot", "link", "locate · tiled · hall", "locate · tiled · yard"]
    table = command(veilway, operator, *by, "--by", "day", "--csv").stdout_bytes
    assert tab.download("Download CSV") == table

    tab.go("cost?from=2020-01-15")
    tab.shows("Cost by month")
    assert tab.page.locator(".bars figcaption span").first.inner_text() == "2020-01"


def test_providers_and_their_statistics(tab, operator):
    tariff = plans(**{HOSTILE: 1, "day": 9})
    edges = [
        Edge(
            operator,
            name,
            SETTINGS.replace('currency = "USD"\n', ""),
            plans_json=tariff,
            trips_csv=LOG,
        ).in_thread()
        for name in ("bikes", "cabs", "rail")
    ]
    done = run_round(operator, [edge.name for edge in edges], min_trips=2)
    tab.follow("Providers")
    listed = [(row[0], row[4]) for row in tab.rows("Providers")]
    assert listed == [(edge.name, edge.published()["signing_key"]) for edge in edges]
    wait_until(lambda: tab.page.reload() and tab.rows("Providers")[0][1] == "Connected", "bikes")
    tab.audit("providers")
    tab.follow("bikes")
    assert sorted(tab.rows("Plans")) == [[HOSTILE, HOSTILE], ["day", "day"]]
    tab.audit("provider")
    tab.go("providers/bikes?search=DAY")
    assert tab.rows("Plans") == [["day", "day"]]

    tab.go("statistics")
    tab.audit("rounds")
    tab.follow("2026-05-04 to 2026-05-05")
    hours = tab.page.locator(".bars title").all_text_contents()
    assert hours == ["08:00: 6 trips", "09:00: 3 trips", "23:00: 3 trips"]
    cells = tab.page.locator(".cells rect").all()
    north_first = sorted(cells, key=lambda cell: cell.bounding_box()["y"])
    assert [cell.get_attribute("data-name") for cell in north_first] == [
        "3 trips around 48.2075, 16.3025",
        "6 trips around 48.2025, 16.3025",
    ]
    tab.audit("round")
    table = operator.http.get(f"/statistics/{done['id']}?format=csv", headers=bearer(operator.key))
    assert tab.download("Download CSV") == table.content
    tab.confirm("Delete", "Delete the round")
    assert operator.call("GET", "/statistics") == []

    tab.go("providers/cabs")
    tab.confirm("Reset its keys", "Reset the keys")
    assert operator.call("GET", "/audit?action=provider.reset")[0]["subject"] == "cabs"
    tab.confirm("Delete", "Delete the provider")
    assert status_with(operator, edges[1].token) == 401
    tab.press("Add a provider")
    tab.fill(provider="ferries", name="ferries-1")
    tab.submit("Make its token")
    token = tab.page.locator(".secret").inner_text()
    assert operator.call("GET", "/identity", headers=bearer(token))["provider"] == "ferries"


def test_a_key_is_made_and_its_revocation_ends_its_visit(tab, open_tab, operator):
    tab.follow("Access")
    tab.press("Create a key")
    tab.fill(name="first", days=30)
    tab.top.get_by_label("Usage").check()
    assert tab.refused("Create the key") == "there is already a key called first"
    tab.audit("new-key")
    tab.fill(name="books")
    tab.submit("Create the key")
    secret = tab.page.locator(".secret").inner_text()
    tab.audit("issued-key")
    tab.page.reload()
    assert secret not in tab.page.content()
    tab.audit("keys")
    made = operator.call("GET", "/keys")[0]
    assert (made["name"], made["scopes"], bool(made["expires_at"])) == ("books", ["usage"], True)

    books = open_tab(secret)
    assert books.page.get_by_role("navigation", name="Sections").inner_text() == "Cost"
    kept = "JSON.stringify([localStorage, sessionStorage, document.cookie])"
    assert books.page.evaluate(kept) == '[{},{},""]'
    assert secret not in books.page.content() + str(books.page.context.cookies())
    tab.page.get_by_role("row", name="books").get_by_role("button").click()
    tab.submit("Revoke the key")
    books.page.reload()
    books.shows("Sign in")
    books.audit("sign-in")
    books.fill(key=secret)
    assert books.refused("Sign in") == "this is no valid API key"
    books.fill(key=operator.key)
    books.submit("Sign in")
    assert books.page.url == f"{books.base}/cost"


def test_face_policy_a_persons_data_and_the_audit_trail(tab, operator):
    operator.calibrate(FACES)
    operator.face(operator.client(), HOSTILE).enrol(OWN)
    tab.go("face")
    tab.fill(free_attempts=11)
    assert "must not be above lockout_attempts" in tab.refused("Save the policy")
    tab.fill(lockout_attempts=12)
    tab.field("protocol").select_option("jl-cf")
    tab.submit("Save the policy")
    changed = {"free_attempts": 11, "lockout_attempts": 12, "protocol": "jl-cf"}
    assert changed.items() <= operator.call("GET", "/face/policy").items()
    tab.audit("face")

    tab.follow("People")
    tab.fill(person=HOSTILE)
    tab.submit("Look up")
    assert ["phone", "face template"] in [row[:2] for row in tab.rows("The person's data")]
    assert tab.page.url == f"{tab.base}/people"
    tab.audit("people")
    assert json.loads(tab.download("Export as JSON"))["face_templates"][0]["user"] == HOSTILE
    tab.confirm("Erase", "Erase the data")
    tab.shows("face templates: 1")
    tab.fill(person=HOSTILE)
    assert tab.refused("Look up") == "the platform holds nothing about this person"

    assert "onerror" not in operator.deployment.processes["gateway"].log.read_text()

    tab.follow("Audit trail")
    events = operator.call("GET", "/audit")
    assert [row[1:4] for row in tab.rows("Audit trail")] == [
        [one["actor"], one["action"], one["subject"]] for one in events
    ]
    assert (events[0]["action"], events[0]["actor"]) == ("person.erase", "key:first")
    tab.audit("audit")
    table = operator.http.get("/audit?format=csv", headers=bearer(operator.key)).content
    assert tab.download("Download these as CSV") == table
    tab.go("audit?limit=2")
    tab.follow("Older events")
    assert [row[2] for row in tab.rows("Audit trail")] == [one["action"] for one in events[2:4]]


@pytest.mark.platform("distributed")
def test_the_administrator_manages_tenants(open_tab, operator):
    key, name = operator.deployment.settings["admin_key"], f"{operator.name}-b"
    tab = open_tab(key)

    def of_tenant(path):
        listed = operator.call("GET", path, headers=bearer(key))
        return next((one for one in listed if name in one.values()), None)

    tab.press("Create a tenant")
    tab.fill(name=name)
    tab.submit("Create the tenant")
    first = tab.page.locator(".secret").inner_text()
    tab.follow("Tenants")
    tab.audit("tenants")
    tab.follow(f"Manage {name}")
    tab.fill(dollars=12.5)
    tab.field("stop").select_option("false")
    tab.submit("Save the budget")
    tab.fill(issuer=f"https://{name}.example", audience="app")
    tab.submit("Save the issuer")
    tab.confirm("Suspend", "Suspend the tenant")
    tab.audit("tenant")
    assert of_tenant("/spending")["budget"] == {"dollars": 12.5, "warn_percent": 80, "stop": False}
    assert of_tenant("/spending")["state"] == "suspended"
    assert of_tenant("/tenants")["oidc"]["audience"] == "app"
    tab.submit("Resume")
    tab.confirm("Remove the budget", "Remove")
    tab.confirm("Remove the issuer", "Remove")
    assert of_tenant("/spending")["state"] == "active"
    assert (of_tenant("/spending")["budget"], of_tenant("/tenants")["oidc"]) == (None, None)

    tab.press("Erase")
    tab.fill(name=operator.name)
    assert "type its name" in tab.refused("Erase the tenant")
    assert status_with(operator, first) == 200
    tab.fill(name=name)
    tab.submit("Erase the tenant")
    assert of_tenant("/tenants") is None
    tab.follow("Audit trail")
    assert [name, "administrator", "tenant.delete"] in [row[1:4] for row in tab.rows("Audit trail")]
    tab.submit("Sign out")
    tab.go("venues")
    tab.shows("Sign in")
