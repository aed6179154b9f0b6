"""Tiled fixes through the SDK and HTTP, on both platforms."""

import dataclasses
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import veilway

from infra.harness.operator import Operator, bearer
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from tests.support.fixtures import UNHURRIED
from tests.support.meddling import meddled
from tests.support.wire import splice

FIRST_FIX = ["layout", "open", "set-up", "ticket", "query"]


@pytest.fixture
def mall(operator):
    """A venue of several tiles, and those."""
    hall = RandomVenue(points=100, access_points=40, heard=0.3)
    return hall, operator.put_tiled_venue("mall", hall)


def watched(operator, seen, device="phone", **options):
    """A client that notes each request's step, its length, and its reply's."""

    def note(request, response):
        seen.append((request.url.path.split("/")[-1], len(request.content), len(response.content)))
        return response

    return operator.client(device, **meddled(operator, note), **options)


def steps(seen):
    """Those since the last call."""
    names = [name for name, *_ in seen]
    seen.clear()
    return names


@pytest.mark.parametrize(("points", "k"), [(1, 3), (47, 1), (48, 7), (49, 2), (150, 5)])
@pytest.mark.platform("distributed")
def test_fixes_are_the_plain_ones_to_within_their_noise(operator, points, k):
    hall = RandomVenue(points, points=points, access_points=40, k=k, heard=0.3)
    tiles, venue = operator.put_tiled_venue("hall", hall), operator.client().venue("hall")
    for _ in range(8):
        tiles.locate(venue, hall)


def test_the_densest_map_gives_fixes(operator):
    """Each row has the most values that a map takes."""
    hall = RandomVenue(points=60, access_points=2_200)
    document = hall.document() | {"protocol": "tiled"}
    for at, point in enumerate(document["reference_points"]):
        point |= {"columns": list(range(2 * at, 2 * at + 2_047)), "values": [1] * 2_047}
    operator.call("PUT", "/venues/hall", document)
    operator.tiles("hall").locate(operator.client().venue("hall"), hall)


def test_the_plain_check_tells_a_wrong_fix(operator, mall):
    hall, tiles = mall
    scans = [hall.listen() for _ in range(10)]
    fix = operator.client().venue("mall").locate(hall.scan(scans[0]))
    assert [tiles.allows(fix, dbm) for dbm in scans] == [True] + [False] * 9
    assert not tiles.allows(dataclasses.replace(fix, x=fix.x + 1), scans[0])


@pytest.mark.platform("distributed")
def test_after_the_first_a_fix_is_one_round_trip_and_is_metered(operator, mall):
    (hall, tiles), seen = mall, []
    tiles.locate(watched(operator, seen).venue("mall"), hall)
    assert steps(seen) == FIRST_FIX
    restarted = watched(operator, seen).venue("mall")
    for _ in range(2):
        tiles.locate(restarted, hall)
    assert seen[0] == seen[1] and sum(seen[0][1:]) < 100_000
    assert steps(seen) == ["query"] * 2
    usage = operator.call("GET", "/usage?from=2000-01-01")
    assert {one["kind"]: one["transactions"] for one in usage} == {"link": 1, "locate": 3}


def test_stock_comes_before_tiles(operator, mall):
    (hall, tiles), venue = mall, operator.client().venue("mall")
    venue.prepare(1, batch=1)
    assert hall.locate(venue).stocked
    tiles.locate(venue, hall)


@pytest.mark.platform("distributed")
def test_tiled_fixes_share_the_quota_of_all_fixes(operator, mall):
    (hall, tiles), venue = mall, operator.client().venue("mall")
    operator.call("PUT", "/venues/mall/quotas", {"fixes_per_device": 3})
    venue.prepare(1, batch=1)
    hall.locate(venue)
    for _ in range(2):
        tiles.locate(venue, hall)
    with pytest.raises(veilway.QuotaError, match="3 fixes in mall"):
        tiles.locate(venue, hall)


def test_opting_out_of_ml_kem_saves_430_kb_and_is_undone_by_a_new_link(operator, mall):
    (hall, tiles), seen = mall, []
    client, totals = watched(operator, seen), []
    for one in (client.without_post_quantum(), client, client.without_post_quantum()):
        tiles.locate(one.venue("mall"), hall)
        totals.append(sum(sent + got for name, sent, got in seen if name in ("open", "set-up")))
        seen.clear()
    assert [round(total, -3) for total in totals] == [4_000, 434_000, 0]


def test_a_scan_that_hears_nothing_sends_what_any_other_does(operator, mall):
    hall, _ = mall
    heard, silent = [], []
    for stock in (0, 1):
        for seen, scan in ((heard, hall.scan(hall.listen())), (silent, {"elsewhere": -50})):
            venue = watched(operator, seen, str(len(scan))).venue("mall")
            venue.prepare(stock, batch=1)
            for _ in range(2):
                if seen is heard:
                    venue.locate(scan)
                else:
                    with pytest.raises(veilway.NothingHeardError):
                        venue.locate(scan)
    assert heard == silent and {"query", "release"} <= set(steps(heard))


def test_a_circuit_that_fails_changes_no_later_request(operator, mall):
    """A platform can make one fail for some scans only."""
    (hall, tiles), seen, spoilers = mall, [], []

    def meddle(request, response):
        seen.append([request.url.path.split("/")[-1]])
        return (
            httpx.Response(200, content=spoilers.pop()(response.content)) if spoilers else response
        )

    venue = operator.client(**meddled(operator, meddle)).venue("mall")
    tiles.locate(venue, hall)
    seen.clear()
    spoilers.append(lambda answer: splice(answer, 10_000, bytes(10_000)))
    with pytest.raises(veilway.PlatformError, match="does not decode"):
        tiles.locate(venue, hall)
    tiles.locate(venue, hall)
    assert steps(seen) == ["query"] * 2


def test_an_app_turns_cover_traffic_off_or_on(operator, mall, hall):
    seen = []
    client = watched(operator, seen)
    for name, cover_traffic, last in [("mall", False, "layout"), ("hall", True, "release")]:
        with pytest.raises(veilway.NothingHeardError):
            client.venue(name, cover_traffic=cover_traffic).locate({"elsewhere": -50})
        assert steps(seen)[-1] == last
    assert operator.usage("transactions") == 1


def test_a_scan_that_hears_nothing_of_its_tile_gives_no_fix(operator):
    hall = RandomVenue()
    document = hall.document() | {"protocol": "tiled", "access_points": [*hall.names, "unheard"]}
    operator.call("PUT", "/venues/hall", document)
    with pytest.raises(veilway.NothingHeardError):
        operator.client().venue("hall").locate({"unheard": -40})


@pytest.mark.platform("distributed")
def test_a_new_map_costs_a_ticket_and_a_new_epoch_a_link(operator, mall):
    (hall, tiles), seen = mall, []
    venue = watched(operator, seen).venue("mall")
    tiles.locate(venue, hall)
    changed = RandomVenue(seed=1, points=60)
    tiles = operator.put_tiled_venue("mall", changed)
    seen.clear()
    tiles.locate(venue, changed)
    assert steps(seen) == ["query", "layout", "ticket", "query"]
    operator.call("POST", "/epoch/rotate", headers=operator.admin)
    tiles.locate(venue, changed)
    assert steps(seen).count("set-up") == 1


@pytest.mark.platform("distributed")
def test_a_venue_keeps_its_protocol_until_it_is_told_otherwise(operator):
    first, second = (RandomVenue(seed, points=60) for seed in range(2))
    venue = operator.client().venue("hall")

    def put(reference, **more):
        stored = operator.call("PUT", "/venues/hall", reference.document() | more)
        return stored["protocol"], stored["version"]

    exact = put(first)
    assert exact[0] == "exact" and put(first) == put(first, protocol="exact") == exact
    first.locate(venue)
    tiled = put(first, protocol="tiled")
    assert tiled[0] == "tiled" and tiled[1] != exact[1] and put(first) == tiled
    whole = operator.call("GET", "/venues/hall/map?tiles=true")
    assert operator.call("PUT", "/venues/hall", whole)["version"] == tiled[1]
    assert {*whole} - {*operator.call("GET", "/venues/hall/map")} == {"tiles"}

    assert put(second)[0] == "tiled"
    operator.tiles("hall").locate(venue, second)
    assert put(second, protocol="exact")[0] == put(first)[0] == "exact"
    first.locate(venue)


def test_the_platform_cuts_no_large_map_itself(operator):
    point = {"x": 0, "y": 0, "columns": list(range(11)), "values": [1] * 11}
    document = RandomVenue().document() | {
        "reference_points": [point] * 10_000,
        "protocol": "tiled",
    }
    reply = operator.http.put("/venues/hall", json=document, headers=bearer(operator.key))
    assert reply.status_code == 422 and "venue import" in reply.json()["detail"]


def test_bad_tiles_are_refused_with_their_cause(operator, mall):
    whole = operator.call("GET", "/venues/mall/map?tiles=true")
    tile = whole["tiles"]["tiles"][0]
    for change, cause in [
        ({"rows": tile["rows"][1:]}, "tile 0 must list 48"),
        ({"values": ["f" * len(tile["columns"])] * 48}, "above 960"),
        ({"values": ["g"] * 48}, "pattern"),
        ({"weights": [[7_999, 1]]}, "columns of the map"),
    ]:
        spoilt = whole | {"tiles": whole["tiles"] | {"tiles": [tile | change]}}
        reply = operator.http.put("/venues/mall", json=spoilt, headers=bearer(operator.key))
        assert reply.status_code == 422 and cause in reply.json()["detail"]
    assert operator.call("GET", "/venues/mall/map?tiles=true") == whole


@pytest.mark.platform("distributed")
def test_threads_and_clients_take_turns_on_one_link(operator, mall):
    (hall, tiles), seen = mall, []
    venues = [watched(operator, seen).venue("mall") for _ in range(2)]
    scans = [hall.listen() for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        fixes = list(pool.map(lambda venue, dbm: venue.locate(hall.scan(dbm)), venues * 6, scans))
    assert all(map(tiles.allows, fixes, scans))
    assert [name for name in steps(seen) if name != "layout"] == FIRST_FIX[1:] + ["query"] * 11


KILLED = """
import os, sys, httpx, veilway
url, token, state, event, name = sys.argv[1:]
die = lambda message: str(message.url).endswith("query") and os._exit(7)
http = httpx.Client(event_hooks={event: [die]})
veilway.Client(url, token=token, state_dir=state, http=http).venue("mall").locate({name: -50})
"""


@pytest.mark.parametrize("event", ["request", "response"])
def test_an_app_that_is_killed_mid_fix_loses_only_its_ticket(operator, mall, tmp_path, event):
    (hall, tiles), seen = mall, []
    arguments = [operator.deployment.url, operator.token(), tmp_path, event, hall.names[0]]
    assert subprocess.run([sys.executable, "-c", KILLED, *arguments]).returncode == 7
    tiles.locate(watched(operator, seen, state_dir=tmp_path).venue("mall"), hall)
    assert steps(seen) == ["ticket", "query"]


def test_a_device_that_stored_its_layout_without_the_directory_asks_again(operator, mall, tmp_path):
    (hall, tiles), seen = mall, []
    operator.client(state_dir=tmp_path).venue("mall").prepare(0)
    next(tmp_path.rglob("directory")).unlink()
    tiles.locate(watched(operator, seen, state_dir=tmp_path).venue("mall"), hall)
    assert steps(seen) == FIRST_FIX


def test_new_links_are_rationed(tmp_path):
    hall, settings = RandomVenue(), UNHURRIED | {"links_per_device": 1, "stack_low": 0}
    with Deployment(tmp_path, settings) as platform, Operator(platform) as operator:
        tiles = operator.put_tiled_venue("hall", hall)
        tiles.locate(operator.client().venue("hall"), hall)
        with pytest.raises(veilway.QuotaError, match="1 new links"):
            tiles.locate(operator.client(state_dir=tmp_path / "other").venue("hall"), hall)
