"""From an operator's files to a device's fix, against PROJ and Shapely."""

import json
from pathlib import Path

import httpx
import numpy as np
import pyproj
import pytest
import shapely
from PIL import Image
from shapely.geometry import mapping
from veilway_cli.api import Api
from veilway_cli.locate.floors import fetch_site, store_site
from veilway_cli.locate.kept import fetch_map
from veilway_files import InputError
from veilway_platform.locate.documents import Site
from veilway_platform.locate.site.exporting import export_site

# The hall's places lie from 1,000 to 2,000 in both x and y.
CORNERS = np.array([[990, 990], [2010, 990], [2010, 2010], [990, 2010]])


@pytest.fixture
def floors(veilway, operator):
    def run(*arguments, venue="hall", fails=False):
        platform = ["--url", operator.deployment.url, "--key", operator.key]
        return veilway("venue", "floors", venue, *platform, *arguments, fails=fails)

    return run


def projection(longitude, latitude, turn, mirror=1):
    """From rows of x and y to rows of degrees, for a frame that is turned and perhaps mirrored."""
    proj = pyproj.Proj(proj="tmerc", lon_0=longitude, lat_0=latitude, ellps="WGS84")
    matrix = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])

    def to_degrees(places):
        east, north = (((np.asarray(places) - 1500) * [1, mirror]) @ matrix).T
        return np.column_stack(proj(east, north, inverse=True))

    return to_degrees


def write_control_points(projections):
    rows = [
        ",".join(map(str, [floor, *place, *degrees]))
        for floor, to_degrees in projections.items()
        for place, degrees in zip(CORNERS, to_degrees(CORNERS), strict=True)
    ]
    Path("points.csv").write_text("\n".join(["floor,x,y,longitude,latitude", *rows]))


def write_zones(path, shapes):
    features = [
        {"type": "Feature", "properties": {"name": name, "n": [1]}, "geometry": mapping(shape)}
        for name, shape in shapes.items()
    ]
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def random_shapes(count):
    """Each is a few ragged discs, with holes punched in them."""
    rng = np.random.default_rng(5)

    def discs(count, radius):
        centres = shapely.points(rng.uniform(1100, 1900, (count, 2)))
        radii = rng.uniform(0.5, 1, count) * radius
        return shapely.union_all(shapely.buffer(centres, radii, quad_segs=2))

    return {f"zone {number}": discs(3, 380) - discs(6, 130) for number in range(count)}


def test_degrees_agree_with_proj_and_zones_with_shapely(floors, operator, hall):
    # One floor is far north, one mirrored and in the south, and one astride the antimeridian.
    projections = {
        0: projection(18.95, 69.65, 0.5),
        1: projection(-70.6, -33.4, 2, mirror=-1),
        2: projection(180, -16.8, 4),
    }
    write_control_points(projections)
    shapes = random_shapes(60)
    write_zones("2.geojson", shapes)
    for floor in (0, 1):
        on_earth = shapely.transform(list(shapes.values()), projections[floor])
        write_zones(f"{floor}.geojson", dict(zip(shapes, on_earth, strict=True)))
    zones = [f"--zones={floor}={floor}.geojson" for floor in projections]
    report = json.loads(floors("--control-points", "points.csv", *zones, "--json").stdout)
    assert all(one["residual_m"] < 0.01 and one["zones"] == 60 for one in report["floors"])

    venue, geod = operator.client().venue("hall"), pyproj.Geod(ellps="WGS84")
    venue.prepare(12, batch=12)
    seen, in_holes, in_parts = set(), 0, 0
    for fix in (hall.locate(venue) for _ in range(12)):
        [truth] = projections[fix.floor]([[fix.x, fix.y]])
        assert geod.inv(*truth, fix.longitude, fix.latitude)[2] < 0.1
        point = shapely.Point(fix.x, fix.y)
        holding = [name for name, shape in shapes.items() if shape.contains(point)]
        holding.sort(key=lambda name: shapes[name].area)
        assert [zone.name for zone in fix.zones] == holding, fix.floor
        assert all(zone.properties == {"name": zone.name, "n": [1]} for zone in fix.zones)
        seen.add(fix.floor)
        in_parts += sum(shapes[name].geom_type == "MultiPolygon" for name in holding)
        parts = shapely.get_parts(list(shapes.values()))
        in_holes += sum(shapely.Polygon(h).contains(point) for p in parts for h in p.interiors)
    assert seen == set(projections) and in_holes > 5 and in_parts > 5


def test_changing_plans_and_zones_reaches_a_device_and_voids_no_stock(floors, operator, hall):
    venue = operator.client().venue("hall")
    venue.prepare(3, batch=3)
    assert venue.plans() == []
    for name, width in [("old", 10), ("new", 20)]:
        write_zones("zones.json", {name: shapely.box(0, 0, 3000, 3000)})
        Image.new("RGB", (width, width)).save("a=b.png")
        zones = [f"--zones={floor}=zones.json" for floor in range(3)]
        floors(*zones, "--plan", "1=a=b.png", "--plan-bounds", "-10,-10,3000,3000")
        fix = hall.locate(venue)
        assert fix.stocked and [zone.name for zone in fix.zones] == [name]
        [plan] = venue.plans()
        assert (plan.floor, plan.bounds.left) == (1, -10)
        assert plan.picture == Path("a=b.png").read_bytes()
    assert "20 × 20" in floors().stdout
    assert "Stored nothing" in floors("--remove", "all", "--dry-run").stdout
    floors("--remove", "zones", "--remove", "1=plan")
    fix = hall.locate(venue)
    assert (fix.stocked, fix.zones, venue.plans()) == (True, (), [])


def test_an_exported_site_comes_back_the_same(floors, operator, hall):
    labels = [("-1", 'East, "old"'), ("a=b/c", None), ("A=B/C", None), (None, None), ("2", "é")]
    document = hall.document()
    for index, point in enumerate(document["reference_points"]):
        point["floor"], point["building"] = labels[index % len(labels)]
    for name in ("hall", "copy"):
        operator.call("PUT", f"/venues/{name}", document)
    to_degrees = projection(25, 60, 1)
    write_control_points({"": to_degrees})
    rows = Path("points.csv").read_text().replace("floor,", "note,")
    Path("points.csv").write_text(rows)
    shape = random_shapes(1)["zone 0"]
    write_zones("metres.json", {"café": shape})
    write_zones("degrees.json", {"b": shapely.transform(shape, to_degrees)})
    Image.new("L", (9, 9)).save("plan.png")
    Image.new("L", (8, 8)).save("plan.jpg")
    floors(
        *("--control-points", "points.csv", "--zones", "-1=metres.json"),
        *("--zones", "=degrees.json", "--plan", "a=b/c=plan.png", "--plan", "A=B/C=plan.png"),
        *("--plan", "2=plan.jpg", "--plan-bounds", "2=0.1,3000,3000.0000001,1e-7"),
    )
    api = Api(operator.deployment.url, operator.key, None)
    site = fetch_site(api, "hall")
    radio_map = fetch_map(api, "hall", with_tiles=False)
    floors(*export_site(site, Path("out"), radio_map), venue="copy")
    assert len(site.floors) == 5 and fetch_site(api, "copy") == site
    assert fetch_site(api, "unknown") == Site()
    assert export_site(Site(), Path("none"), radio_map) == []


def test_a_bad_option_is_named_and_changes_nothing(floors, operator, hall):
    write_zones("zones.json", random_shapes(1))
    for arguments, cause in [
        (["--zones", "0=zones.json", "--plan", "1=zones.json"], "not a PNG"),
        (["--zones", "7=zones.json"], "the map has no floor '7', only 0, 1, 2"),
        (["--plan", "0=missing.png"], "'missing.png' does not exist"),
        (["--plan-bounds", "0,0,nan,1"], "is not four numbers"),
        (["--plan-bounds", "0,0,1,1"], "it takes --plan"),
        (["--remove", "0=walls"], "'walls' is not one of"),
    ]:
        assert cause in floors(*arguments, fails=True).stderr
    assert operator.call("GET", "/venues/hall/site") == {"floors": []}
    assert "no venue called other" in floors(venue="other", fails=True).stderr


def test_a_platform_of_release_1_has_no_site_and_says_so():
    def answer(request):
        return httpx.Response(404 if request.url.path.endswith("/site") else 200)

    api = Api("http://local", "key", None, httpx.MockTransport(answer))
    assert fetch_site(api, "hall") == Site()
    with pytest.raises(InputError, match="upgrade it"):
        store_site(api, "hall", Site())
