"""A venue's jobs in Chromium, from the survey to a placed plan."""

import base64
import csv
import json

import pytest

from tests.console import files
from tests.console.tab import HOSTILE, TABLET, command

# Where the middle of an element's box, or a share of its sides, lies on the screen.
AT = """(element, [across, down]) => {
    const box = element.getBoundingClientRect();
    return [box.left + across * box.width, box.top + down * box.height];
}"""


def on_plan(tab, across, down):
    tab.page.locator(".viewport").scroll_into_view_if_needed()
    return tab.page.locator("image.plan").evaluate(AT, [across, down])


def drag(tab, start, end):
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*end, steps=2)
    tab.page.mouse.up()


def upload_survey(tab, venue, path):
    tab.fill(venue=venue, survey=path)
    tab.submit("Upload and report")
    tab.page.locator(".report").wait_for()


def upload(tab, tool, opener, path):
    tab.follow(tool)
    tab.press(opener)
    tab.fill(file=path)
    tab.submit("Upload")


def floor_of(operator, venue):
    (floor,) = operator.call("GET", f"/venues/{venue}/site")["floors"]
    return floor


@pytest.fixture
def planned(operator, veilway, tmp_path):
    """The venue `hall`, whose plan spans its floor."""
    given, bounds = files.generated(tmp_path), f"0,0,{files.WIDTH},{files.DEPTH}"
    arguments = [given.survey, "--plan", given.plan, "--plan-bounds", bounds]
    command(veilway, operator, "venue", "import", "hall", *arguments)


def test_a_floor_is_set_up_from_its_files(tab, operator, tmp_path):
    given = (files.of_mall if files.MALL.exists() else files.generated)(tmp_path)
    tab.follow("Upload a survey")
    upload_survey(tab, "mall", given.survey)
    tab.shows(f"Read {given.survey.name} as UTF-8", "Expected error, with")
    assert operator.call("GET", "/venues") == []
    tab.audit("report")
    tab.submit("Confirm")
    tab.shows("Stored mall, for tiled fixes.")

    tab.follow("Zones")
    tab.press("Upload zones")
    tab.fill(file=given.zones)
    assert tab.refused("Upload").startswith("F2.geojson, floor F2: the zones are in longitude")
    tab.audit("refused-upload")
    tab.press("Cancel")
    upload(tab, "Control points", "Upload a table", given.control_points)
    tab.audit("control-points")
    upload(tab, "Plan", "Upload a plan", given.plan)
    tab.shows("F2.png is taken to span the box of the control points")
    tab.audit("plan")
    upload(tab, "Zones", "Upload zones", given.zones)
    tab.audit("zones")
    floor = floor_of(operator, "mall")
    assert base64.b64decode(floor["plan"]["picture"]) == given.plan.read_bytes()
    assert floor["zones"] == json.loads(given.zones.read_bytes())
    with given.control_points.open() as table:
        assert len(floor["control_points"]) == len(list(csv.DictReader(table)))

    loaded = set()
    tab.page.on("request", lambda request: loaded.add(request.url))
    tab.follow("Survey")
    weight = sum(len(tab.page.request.get(url).body()) for url in [*loaded] if "/plan?" not in url)
    assert any(url.endswith(".js") for url in loaded) and weight < 500_000
    tab.shows("No page can show where a user is")
    tab.audit("floor")
    marks = tab.page.locator(".reach path").evaluate_all(
        "paths => paths.map(path => [path.classList[0], path.getAttribute('d')])"
    )
    errors = operator.call("GET", "/venues/mall/survey")["point_errors_m"]
    assert len(errors) == operator.call("GET", "/venues/mall")["reference_points"]
    for band, (low, high) in enumerate([(0, 3), (3, 5), (5, 8), (8, 12), (12, 20), (20, 1e9)]):
        drawn = sum(path.count("M") for colour, path in marks if colour == f"error-{band}")
        assert drawn == sum(error is not None and low <= error < high for error in errors)


def test_an_empty_console_says_what_to_do_and_offers_a_sample(tab, operator):
    for path, advice in {
        "cost": "veilway demo",
        "providers": "veilway provider add",
        "statistics": "veilway statistics open",
        "face": "veilway face calibrate",
        "people": "look the person up",
        "venues": "Start with a survey",
    }.items():
        tab.go(path)
        tab.shows(advice)
    tab.audit("venues-empty")
    tab.submit("Generate a sample venue")
    tab.page.locator(".report").wait_for()
    tab.submit("Confirm")
    tab.follow("1")
    tab.page.mouse.move(*on_plan(tab, 0.1, 0.1))
    assert tab.page.locator(".readout").inner_text().startswith("Room 101 · x 8.")
    tab.audit("sample")
    (zone,) = operator.client().venue("sample").locate({"02:00:00:00:01:00": -40}).zones
    assert zone.name == "Room 001"


def test_a_bad_file_gets_the_commands_message_and_the_form_its_fix(
    tab, operator, veilway, tmp_path
):
    (path := tmp_path / "walk 1.csv").write_text(files.survey_text(12).replace("x,y,", "e,n,"))
    said = command(veilway, operator, "venue", "import", "hall", path.name, fails=True).stderr
    tab.go("imports")
    upload_survey(tab, "hall", path)
    assert f"Error: {tab.page.locator('.report').inner_text()}\n" == said
    tab.audit("refused-survey")
    tab.follow("Venues")
    assert [(row[0], row[2]) for row in tab.rows("Imports")] == [("hall", "Failed")]
    tab.follow("hall")
    tab.fill(survey=path, x_column="e", y_column="n")
    tab.submit("Upload and report")
    tab.shows("Took x from 'e', y from 'n'")
    tab.confirm("Discard", "Discard the import")
    assert operator.call("GET", "/venues") == []


def test_control_points_are_placed_by_click_and_by_keyboard(tab, operator, planned):
    tab.go("venues/hall?tool=control-points")

    def type_degrees(x, y):
        for value in files.degrees(x, y):
            tab.page.keyboard.insert_text(f"{value:.8f}")
            tab.page.keyboard.press("Tab")

    tab.page.mouse.click(*on_plan(tab, 0.1, 0.75))
    type_degrees(6, 10)
    tab.press("Zoom in")
    before = on_plan(tab, 0.5, 0.5)
    drag(tab, before, [before[0] - 200, before[1] + 150])
    assert on_plan(tab, 0.5, 0.5) == pytest.approx([before[0] - 200, before[1] + 150], abs=1)
    tab.page.mouse.click(*on_plan(tab, 0.8, 0.25))
    type_degrees(48_000, 30)
    assert tab.refused("Save the points").startswith("floor F2: the control points are 48 km apart")
    tab.field("longitude").last.fill(str(files.degrees(48, 30)[0]))

    tab.page.locator(".viewport").focus()
    for key in ("0", "+", "-", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter"):
        tab.page.keyboard.press(key)
    x, y = (float(tab.field(name).last.input_value()) for name in "xy")
    assert x == pytest.approx(30, abs=0.1) and 10 < y < 17
    type_degrees(x, y)
    assert tab.page.locator(".pins text").all_text_contents() == ["1", "2", "3"]
    tab.submit("Save the points")
    placed = [one[name] for one in floor_of(operator, "hall")["control_points"] for name in "xy"]
    assert placed == pytest.approx([6, 10, 48, 30, x, y], abs=0.15)
    tab.confirm("Remove", "Remove the control points")
    assert floor_of(operator, "hall")["control_points"] == []


def test_a_plan_is_moved_by_eye_and_a_tablet_pinches(tab, open_tab, operator, planned):
    tab.go("venues/hall?tool=plan")
    drag(tab, on_plan(tab, 1, 1), on_plan(tab, 0.5, 0.5))
    drag(tab, on_plan(tab, 0.5, 0.5), on_plan(tab, 0.7, 0.5))
    tab.submit("Save the edges")
    expected = {"left": 6, "right": 36, "bottom": 20, "top": 40}
    assert floor_of(operator, "hall")["plan"]["bounds"] == pytest.approx(expected, abs=0.3)
    tab.shows("reference points lie off the plan")

    tablet = open_tab(viewport=TABLET, has_touch=True)
    tablet.go("venues/hall")
    (x, y), width = on_plan(tablet, 0.5, 0.5), tablet.page.locator(".plan").bounding_box()["width"]
    screen = tablet.page.context.new_cdp_session(tablet.page)
    for kind, gaps in [("touchStart", [-30, 30]), ("touchMove", [-60, 60]), ("touchEnd", [])]:
        fingers = [{"x": x + gap, "y": y, "id": at} for at, gap in enumerate(gaps)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    wider = "width => document.querySelector('.plan').getBoundingClientRect().width > 1.9 * width"
    tablet.page.wait_for_function(wider, arg=width)


def test_quotas_versions_and_deletion(tab, operator, planned, tmp_path):
    first = operator.call("GET", "/venues/hall")
    tab.go("venues/hall/settings")
    tab.fill(fixes_per_device=7)
    tab.submit("Save the quotas")
    tab.audit("venue-settings")
    own = {"fixes_per_device": 7, "fixes_per_venue": None}
    assert operator.call("GET", "/venues/hall")["own_quotas"] == own

    (path := tmp_path / "b.csv").write_text(files.survey_text(10))
    tab.follow("Upload a new survey")
    tab.field("protocol").select_option("exact")
    upload_survey(tab, "hall", path)
    tab.confirm("Confirm", "Replace the map")
    tab.follow("Versions")
    tab.shows("floor F2 goes from 96 to 24 reference points")
    assert [row[2:4] for row in tab.rows("Versions")] == [["Exact", "24"], ["Tiled", "96"]]
    tab.audit("versions")
    tab.press("Go back a version")
    tab.page.keyboard.press("Enter")  # The focus starts on Cancel.
    assert operator.call("GET", "/venues/hall")["protocol"] == "exact"
    tab.confirm("Go back a version", "Go back")
    assert operator.call("GET", "/venues/hall")["version"] == first["version"]

    tab.follow("Venues")
    tab.audit("venues")
    tab.go("venues/hall/settings")
    tab.confirm("Delete", "Delete the venue")
    assert operator.call("GET", "/venues") == []


def test_names_of_floors_and_zones_stay_text(tab, operator):
    point = {"floor": HOSTILE, "building": "a&b=/#", "columns": [0], "values": [3]}
    points = [{"x": x, "y": x / 2, **point} for x in (0, 10, 20)]
    operator.call("PUT", "/venues/hall", {"access_points": ["a"], "reference_points": points})
    zones = files.zones_json(HOSTILE, place=lambda x, y: (x, y))
    floor = {"floor": HOSTILE, "building": "a&b=/#", "zones": zones, "zones_on_earth": False}
    operator.put_site("hall", [floor, {**floor, "floor": "gone"}])
    tab.go("venues/hall?tool=zones")
    tab.follow(f"a&b=/#/{HOSTILE}")
    assert tab.page.locator(".names li, .labels text").all_text_contents() == [HOSTILE] * 2
    tab.page.locator(".zones path").hover()
    assert tab.page.locator(".readout").inner_text().startswith(HOSTILE)
    tab.confirm("Remove", "Remove the zones")
    tab.shows(f"Floor a&b=/#/{HOSTILE}: no control points; no zones")
    assert tab.page.locator("img").count() == 0
    tab.follow("a&b=/#/gone")
    tab.confirm("Remove this floor", "Remove the floor")
    assert operator.call("GET", "/venues/hall/site") == {"floors": []}
