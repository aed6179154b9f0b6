"""A tracker, through the SDK and HTTP, in a corridor on two floors."""

import itertools

import httpx
import numpy as np
import pytest
import veilway
from pyproj import Proj
from shapely import Point, box, transform
from shapely.geometry import mapping
from veilway_platform.settings import Settings

from infra.reference.locate import NOT_HEARD, Reference
from tests.support.meddling import meddled
from tests.support.wire import splice

RADIUS = 6
PLACES = [(x, 0, floor) for floor in (1, 2) for x in range(0, 72, 3)]


def access_point(x, floor):
    return f"{floor}-{x}"


def zones(**spans):
    """A site whose zones each span the first floor between two values of x."""
    shapes = {name: box(left, -50, right, 50) for name, (left, right) in spans.items()}
    return [{"floor": "1", "zones": collection(shapes), "zones_on_earth": False}]


def collection(shapes):
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": mapping(shape)}
        for name, shape in shapes.items()
    ]
    return {"type": "FeatureCollection", "features": features}


def names(found):
    return [zone.name for zone in found]


class Visitor:
    """Each reference point hears an access point of its own, so a scan chooses its fix."""

    def __init__(self, operator, device="phone", meddle=None, **options):
        self._requests, self._count, self.time = [], itertools.count(), 0

        def note(request, response):
            step = request.url.path.split("/")[-1]
            self._requests.append((step, request.url.query, len(request.content)))
            return meddle(step, response) if meddle else response

        self.venue = operator.client(device, **meddled(operator, note)).venue("hall", **options)
        self.tracker = self.venue.track()

    def scan(self, x, floor=1):
        """No two are equal."""
        return {access_point(x, floor): -50, f"passer-by {next(self._count)}": -80}

    def update(self, scan, after=2):
        self.time += after
        return self.tracker.update(scan, at=self.time)

    def walk(self, *xs, floor=1):
        return [self.update(self.scan(x, floor)) for x in xs]

    def requests(self):
        """Those since the last call."""
        taken, self._requests = self._requests, []
        return taken

    def steps(self):
        return [step for step, *_ in self.requests()]


@pytest.fixture(autouse=True)
def corridor(operator):
    dbm = np.where(np.eye(len(PLACES)), -50.0, NOT_HEARD)
    access_points = [access_point(x, floor) for x, _, floor in PLACES]
    operator.put_tiled_venue("hall", Reference(access_points, dbm, np.array(PLACES, float), k=1))
    version = operator.call("GET", "/venues/hall")["version"]
    radius = {"base": RADIUS, "slope": 0, "weak": [[0.1, 50], [0.2, RADIUS]]}
    operator.call("PUT", "/venues/hall/survey", {"version": version, "radius": radius})


@pytest.fixture
def visitor(operator):
    return Visitor(operator)


def test_a_stray_floor_is_held_and_a_second_fix_changes_it(visitor):
    fixes = [visitor.update(visitor.scan(9, floor)) for floor in (1, 2, 1, 2, 2)]
    assert [fix.floor for fix in fixes] == [1, 1, 1, 1, 2]


def test_a_faint_scan_has_a_wide_radius_and_moves_no_floor(visitor):
    faint = {access_point(60, 2): -94}
    assert visitor.venue.locate(faint).accuracy == 50
    (before,) = visitor.walk(9)
    for dbm in (-94, -95):
        fix = visitor.update({access_point(60, 2): dbm})
        assert (fix.x, fix.floor, fix.accuracy) == (9, 1, before.accuracy)


def test_after_a_gap_the_first_fix_is_believed(visitor):
    visitor.walk(0, 3, 6)
    fix = visitor.update(visitor.scan(60, floor=2), after=60)
    assert (fix.x, fix.floor, fix.accuracy) == (60, 2, pytest.approx(RADIUS))


def test_only_a_changed_scan_spends_a_fix_and_the_default_quota_lasts_an_hour(operator, visitor):
    operator.call("PUT", "/venues/hall/quotas", {"fixes_per_device": 3})
    for x in (0, 3, 6):
        fix = visitor.update(scan := visitor.scan(x))
        visitor.requests()
        respelt = {name.upper(): dbm for name, dbm in reversed(scan.items())}
        assert visitor.update(scan) == visitor.update(respelt) == fix
        assert visitor.steps() == []
    with pytest.raises(veilway.QuotaError):
        visitor.walk(9)
    assert Settings.model_fields["fixes_per_device"].default >= 3600 / 2


def test_full_cover_sends_an_unchanged_scan_and_any_cover_an_empty_one(operator):
    for cover_traffic, scan in [(True, {access_point(0, 1): -50}), (None, {})]:
        visitor = Visitor(operator, cover_traffic=cover_traffic)
        for _ in range(2):
            try:
                visitor.update(scan)
            except veilway.NothingHeardError:
                assert not scan
        assert visitor.steps().count("query") == 2


def test_zones_are_entered_and_left_without_flicker(operator, visitor):
    operator.put_site("hall", zones(shop=(31.5, 70)))
    fixes = visitor.walk(24, 27, *[30, 30, 33, 33, 33] * 5, 30, 27, 24, 21, 18, 15)
    crossings = sum(one.zones != other.zones for one, other in itertools.pairwise(fixes))
    events = [(names(fix.entered), names(fix.left)) for fix in fixes if fix.entered or fix.left]
    assert crossings > 4 and events == [(["shop"], []), ([], ["shop"])]


def test_a_changed_site_arrives_with_the_next_fix(operator, visitor):
    operator.put_site("hall", zones(shop=(-20, 40)))
    assert names(visitor.walk(9)[0].entered) == ["shop"]
    operator.put_site("hall", zones(café=(-20, 40)))
    visitor.requests()
    fix, _ = visitor.walk(9, 9)
    assert [names(fix.zones), names(fix.entered), names(fix.left)] == [["café"], ["café"], ["shop"]]
    assert visitor.steps() == ["query", "layout", "query"]


def test_degrees_and_zones_agree_with_independent_libraries(operator):
    """The frame is turned, and a kilometre wide. The second floor's zones are in degrees."""
    projection = Proj(proj="aeqd", lon_0=-70.9, lat_0=-53.2, ellps="WGS84")

    def to_earth(points):
        return np.transpose(projection(*(points @ [[0.8, 0.6], [-0.6, 0.8]]).T, inverse=True))

    ring = Point(500, 500).buffer(450) - Point(500, 500).buffer(300)
    shapes = {"wing": box(0, 0, 1000, 400) - ring, "island": ring | Point(500, 500).buffer(200)}
    on_earth = {name: transform(shape, to_earth) for name, shape in shapes.items()}
    corners = np.array([[0, 0], [1000, 0], [0, 1000]])
    fields = ("x", "y", "longitude", "latitude")
    ties = [dict(zip(fields, row, strict=True)) for row in np.c_[corners, to_earth(corners)]]
    points = np.random.default_rng(0).uniform(0, 1000, (40, 2))
    dbm = np.where(np.eye(40), -50.0, NOT_HEARD)
    park = Reference(map(str, range(40)), dbm, np.c_[points, np.arange(40) % 2], k=1)
    operator.put_tiled_venue("park", park)
    floors = [
        {"floor": "0", "zones": collection(shapes), "zones_on_earth": False},
        {"floor": "1", "zones": collection(on_earth), "zones_on_earth": True},
    ]
    operator.put_site("park", [floor | {"control_points": ties} for floor in floors])
    venue, found = operator.client().venue("park"), set()
    for point, degrees, heard in zip(points, to_earth(points), dbm, strict=True):
        fix = venue.locate(park.scan(heard))
        assert [fix.longitude, fix.latitude] == pytest.approx(degrees, abs=0.01 / 111_000)
        assert names(fix.zones) == [one for one in shapes if shapes[one].contains(Point(point))]
        found.add((fix.floor, *names(fix.zones)))
    assert len(found) >= 6


def test_requests_show_no_floor_no_zone_and_no_spoilt_answer(operator):
    def spoil(step, response):
        if step != "query":
            return response
        content = splice(response.content, 10_000, bytes(10_000))
        return httpx.Response(200, headers=response.headers, content=content)

    operator.put_site("hall", zones(shop=(-20, 40)))
    inside, upstairs = Visitor(operator, "inside"), Visitor(operator, "upstairs")
    spoilt = Visitor(operator, "spoilt", spoil)
    for x in (9, 12):
        inside.update(scan := inside.scan(x))
        inside.update(scan)
        upstairs.walk(x + 48, floor=2)
        for _ in range(2):
            with pytest.raises(veilway.PlatformError):
                spoilt.update(scan)
        operator.put_site("hall", zones(café=(-20, 40)))
    assert inside.requests() == upstairs.requests() == spoilt.requests()


def test_state_with_no_site_keeps_its_stock_and_gains_the_site(operator, tmp_path):
    """Earlier SDKs stored none."""
    operator.put_site("hall", zones(shop=(-20, 40)))
    operator.client(state_dir=tmp_path).venue("hall").prepare(2, batch=2)
    next(tmp_path.rglob("site")).unlink()
    venue = operator.client(state_dir=tmp_path).venue("hall")
    fix = venue.locate({access_point(9, 1): -50})
    assert (fix.stocked, venue.stock, names(fix.zones)) == (True, 1, ["shop"])


def test_a_platform_that_knows_no_sites_gives_bare_fixes(operator):
    def as_release_1(request):
        if request.url.path.endswith("layout"):
            request.url = request.url.copy_with(query=None)

    def without_site(response):
        response.headers.pop("Veilway-Site", None)

    hooks = {"request": [as_release_1], "response": [without_site]}
    http = operator.enter_context(httpx.Client(event_hooks=hooks, timeout=None))
    venue = operator.client(http=http).venue("hall")
    fix = venue.track().update({access_point(9, 2): -50})
    assert (fix.x, fix.floor, fix.accuracy, fix.latitude, fix.zones) == (9, 2, None, None, ())
    site = venue.site()
    assert (site.units, [one.floor for one in site.floors], venue.plans()) == (None, [1, 2], [])
