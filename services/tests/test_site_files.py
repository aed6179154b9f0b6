"""Control points, zones and plans, as an operator's files give them."""

import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image
from veilway_files import InputError
from veilway_platform.locate.documents import Bounds, RadioMap, Site
from veilway_platform.locate.site import geojson, pictures
from veilway_platform.locate.site.exporting import export_site
from veilway_platform.locate.site.revising import SiteOptions, revise

# At 60° north, 0.001° is 55.80 m eastwards and 111.41 m northwards.
HEADER = "x,y,longitude,latitude\n"
CORNERS = HEADER + "0,0,25,60\n55.8,0,25.001,60\n55.8,111.41,25.001,60.001\n0,111.41,25,60.001\n"
BOX = Bounds(left=0, bottom=0, right=55.8, top=111.41)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def radio_map(*labels, units="metres", places=((1, 1), (50, 100))):
    points = [
        {"x": x, "y": y, "floor": floor or None, "building": building or None}
        | {"columns": [0], "values": [1]}
        for building, _, floor in (label.rpartition("/") for label in labels)
        for x, y in places
    ]
    return RadioMap(access_points=["a"], reference_points=points, units=units)


def change(site=None, floors=("F1",), **options):
    return revise(site or Site(), SiteOptions(**options), radio_map(*floors))


def file(name, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def square(x=0, y=0, side=10, **properties):
    ring = [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]
    return feature("Polygon", [ring], **properties)


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


def picture(size=(10, 20), kind="PNG", mode="L", **options):
    Image.new(mode, size).save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def refused(cause):
    return pytest.raises(InputError, match=re.escape(cause))


def test_control_points_are_read_as_a_spreadsheet_saves_them():
    plain = change(control_points=file("plain.csv", CORNERS))
    rows = [f"f1;{row}" for row in CORNERS.replace(",", ";").replace(".", ",").splitlines()[1:]]
    text = "\r\n".join(["\ufeffCorners", "Level;X (m);Y (m);Lon;Lat", *rows, ";;;;"])
    saved = change(control_points=file("saved.csv", text))
    assert saved.figures == plain.figures and saved.site == plain.site
    assert saved.lines == [
        "Read saved.csv as UTF-8, separated by semicolons, with its header in row 2.",
        "  Took x from 'X (m)', y from 'Y (m)', longitude from 'Lon', latitude from 'Lat', "
        "floor from 'Level'.",
        "  Took the comma as the decimal mark.",
        "  Dropped 1 row (title): row 1.",
        "  Dropped 1 row (empty): row 7.",
        "Floor F1: 4 control points, residual 0.00 m; no zones; no plan.",
    ]
    assert not plain.warnings and not SiteOptions()


def test_a_misplaced_control_point_shows_in_the_residual_and_is_named():
    points = CORNERS + "30,50,25.000538,60.000476\n"
    revision = change(control_points=file("points.csv", points))
    # The point is 3 m out. The frame gives way by a fifth of that, and so misses the rest by it.
    assert revision.figures["floors"][0]["residual_m"] == pytest.approx(1.2, abs=0.03)
    assert "check the point at x 30, y 50 first" in revision.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no control points"),
        ("x,y,longitude\n0,0,25\n", "has no latitude"),
        (HEADER + "0,0,25,60\n", "row 2 is the only control point"),
        (CORNERS + "1,1,25°0'1\"E,60\n", "row 6, column longitude"),
        (CORNERS + "30,50,25.01,60\n", "check row 6 first"),
        (CORNERS.replace("longitude,latitude", "latitude,longitude"), "swapped"),
        (f"floor,{HEADER}F9,0,0,25,60\n", "row 2: the map has no floor 'F9', only F1"),
        (f"floor,{HEADER},0,0,25,60\n", "row 2: its floor is empty"),
    ],
)
def test_bad_control_points_are_named(text, cause):
    with refused(cause):
        change(control_points=file("points.csv", text))


def test_zones_find_their_floors_and_coordinates_and_nothing_is_dropped_in_silence():
    shops = collection(
        square(name="a", level=2.0),
        feature("Point", [1, 1], name="door"),
        square(floor=-1),
    )
    on_earth = square(25, 60, 1e-4, name="b")
    revision = change(
        floors=("-1", "2", "G"),
        control_points=file("points.csv", CORNERS),
        zones=((None, file("shops.json", shops)), (None, file("g.geojson", on_earth))),
    )
    found = [(one.floor, one.zones["features"], one.zones_on_earth) for one in revision.site.floors]
    first, _, last = shops["features"]
    assert found == [("-1", [last], False), ("2", [first], False), ("G", [on_earth], True)]
    said = "\n".join(revision.lines)
    assert "for every floor" in said and "floor G, by its name" in said
    assert "floor G are in longitude and latitude" in said
    assert "feature 2 ('door')" in revision.warnings[0] and "feature 3" in revision.warnings[1]


def test_files_for_one_floor_add_up_and_replace_what_it_had():
    files = [("F1", file(f"{name}.json", square(name=name))) for name in "abc"]
    site = change(zones=files[:1]).site
    [floor] = change(site, zones=files[1:]).site.floors
    assert [one["properties"]["name"] for one in floor.zones["features"]] == ["b", "c"]
    assert len(site.floors[0].zones["features"]) == 1


def test_a_stray_zone_is_kept_and_named():
    zones = file("z.json", collection(square(name="a"), square(9e3, name="b"), square(name="c")))
    revision = change(zones=(("F1", zones),))
    assert revision.figures["floors"][0]["zones"] == 3
    assert revision.warnings == ["z.json: these are over 1,000 m from the survey: feature 2 ('b')."]
    [beside] = change(zones=(("F1", file("z.json", square(80, name="a"))),)).warnings
    assert "30 m outside the survey" in beside
    [empty] = change(zones=(("F1", file("z.json", collection())),)).warnings
    assert "has no features" in empty


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"type":\n', "not JSON: EOF while parsing a value at line 2"),
        ("[" * 5_000, "not JSON"),
        (json.dumps(square(x=float("nan"))), "not JSON"),
        (json.dumps(square(name="\ud800")), "not JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ([1], "must be a GeoJSON FeatureCollection"),
        (collection(square(), 7), "feature 2 is not"),
        (feature("Point", [1, 1]), "no feature is a Polygon"),
        (feature("Circle", [1, 1], name="a"), "feature 1 ('a'): GeoJSON has no geometry"),
        (feature("Polygon", [[0, 0], [1, 0], [0, 1]]), "do not fit its type"),
        (feature("Polygon", [[[0, 0], [1, "0"], [0, 1]]]), "is not a position"),
        (square(side=0), "fewer than three corners"),
        (square(name="a", text="x" * 8_000), "feature 1 ('a'): its properties are over"),
        (collection(*[{}] * 10_001), "the limit is 10,000"),
        (feature("Polygon", [[[0, 0]] * 100_001]), "over 100,000 points"),
        (square(60, 25, 1e-4), "swapped"),
        (square(-155, -60, 1e-4), "from the survey"),
        (square(2_783_000, 8_400_000), "EPSG:4326"),
        (square(name="a", floor=7), "feature 1 ('a'): the map has no floor '7'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_geojson_is_refused_with_the_file_and_the_cause(content, cause):
    points, zones = file("points.csv", CORNERS), file("zones.json", content)
    with refused(cause) as refusal:
        change(control_points=points, zones=((None, zones),))
    assert str(refusal.value).startswith("zones.json")


def test_a_file_is_not_read_past_its_limit(monkeypatch):
    monkeypatch.setattr(geojson, "MAX_FILE_BYTES", 100)
    with refused("over the limit of 0.1 KB"):
        change(zones=((None, file("zones.json", square())),))


def test_zones_in_degrees_take_control_points_unless_the_survey_is_in_degrees():
    zones = ((None, file("zones.json", square(25, 60, 1e-4, name="a"))),)
    with refused("give --control-points"):
        change(zones=zones)
    in_degrees = radio_map("", units="degrees", places=[(25, 60), (25.001, 60.001)])
    revision = revise(Site(), SiteOptions(zones=zones), in_degrees)
    assert revision.lines == ["The floor: surveyed in degrees; 1 zone; no plan."]
    assert "now in metres" in revise(revision.site, SiteOptions(), radio_map("")).warnings[0]
    with refused("in degrees already"):
        revise(Site(), SiteOptions(control_points=file("points.csv", CORNERS)), in_degrees)


def test_a_zone_across_the_antimeridian_must_be_cut_there():
    west, east = 179.9999, -179.9999
    island = radio_map("", units="degrees", places=[(west, -17), (east, -16.9999)])
    whole = feature("Polygon", [[[west, -17], [east, -17], [east, -16.9999]]], name="a")
    with refused("feature 1 ('a'): it crosses longitude 180°"):
        revise(Site(), SiteOptions(zones=((None, file("whole.json", whole)),)), island)
    halves = [square(x, -17, 2**-14)["geometry"] for x in (180 - 2**-14, -180)]
    cut = whole | {"geometry": {"type": "GeometryCollection", "geometries": halves}}
    revision = revise(Site(), SiteOptions(zones=((None, file("cut.json", cut)),)), island)
    assert revision.figures["floors"][0]["zones"] == 1 and not revision.warnings


def test_a_plan_spans_the_control_points_or_the_bounds_that_were_given():
    plans = (("f1", file("plan.jpg", picture(kind="JPEG"))),)
    with refused("--plan-bounds F1=LEFT,BOTTOM,RIGHT,TOP"):
        change(plans=plans)
    guessed = change(control_points=file("points.csv", CORNERS), plans=plans)
    assert guessed.site.floors[0].plan.bounds == BOX and not guessed.warnings
    assert "box of the control points, 0,0,55.8,111.41" in guessed.lines[-2]

    small = Bounds(left=0, bottom=0, right=20, top=20)
    moved = change(guessed.site, plan_bounds=((None, small),))
    assert "0.50 times as wide" in moved.warnings[0] and "1 of 2 reference" in moved.warnings[1]
    assert change(moved.site, plans=plans).site == moved.site

    downwards = HEADER + "0,111.41,25,60\n55.8,111.41,25.001,60\n0,0,25,60.001\n"
    [floor] = change(control_points=file("down.csv", downwards), plans=plans).site.floors
    assert (floor.plan.bounds.bottom, floor.plan.bounds.top) == (111.41, 0)


def test_bad_pictures_are_refused_with_the_file_and_the_cause():
    turned = Image.Exif()
    turned[0x0112] = 6
    for content, cause in [
        (b"<svg/>", "not a PNG or a JPEG"),
        (picture(kind="GIF"), "not a PNG or a JPEG"),
        (picture()[:-20], "cut short"),
        (picture((200, 200), "JPEG")[:-200], "cut short"),
        (picture((8_193, 1)), "8,193 × 1 pixels"),
        (picture((4_100, 4_100), mode="1"), "scale it down"),
        (picture() + bytes(pictures.MAX_BYTES), "over the limit of 5.00 MB"),
        (picture(kind="JPEG", exif=turned), "EXIF orientation"),
    ]:
        with pytest.raises(InputError, match=f"^plan.png: .*{cause}"):
            change(plans=((None, file("plan.png", content)),), plan_bounds=((None, BOX),))


def test_a_floor_must_be_named_beyond_doubt():
    floors, zones = ("A/1", "B/1", "B/2"), file("zones.json", square(name="a"))
    for label, cause in [("1", "could be A/1, B/1"), ("3", "no floor '3'"), (None, "FLOOR=FILE")]:
        with refused(cause):
            change(floors=floors, zones=((label, zones),))
    site = change(floors=floors, zones=(("a/1.0", zones), ("2", zones))).site
    assert [(one.building, one.floor) for one in site.floors] == [("A", "1"), ("B", "2")]


def test_a_floor_that_leaves_the_map_keeps_its_files_until_they_are_removed():
    site = change(floors=("F1", "F2"), control_points=file("points.csv", CORNERS)).site
    kept = change(site)
    assert kept.site == site and "--remove F2=all" in kept.warnings[0]
    _, exported = export_site(site, Path("out"), radio_map("F1"))
    assert change(control_points=Path(exported)).site.floors == site.floors[:1]
    assert "F2" in Path("out/not-on-the-map/control-points.csv").read_text()
    removed = change(site, removals=(("F2", "all"),))
    assert removed.site.floors == site.floors[:1] and not removed.warnings
    assert change(site, removals=((None, "control-points"),)).site == Site()
