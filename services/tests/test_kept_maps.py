"""A venue's map over time: several files, remembered options, one floor, the way back, export."""

import csv
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from veilway_files import InputError
from veilway_files.formulas import escape, unescape
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.packing import pack, unpack
from veilway_platform.locate.surveys.scans import Scans

MACS = [f"02:00:00:00:01:{number:02x}" for number in range(12)]
RADIOS = np.random.default_rng(0).uniform(0, 30, (len(MACS), 2))
UUID = "FDA50693-A4E2-4FB1-AFCF-C6EB07647825"


def survey(name, floors, seed=0, header="x,y,floor", names=MACS, start=0):
    """A wide table of twelve places on each floor, which hears four access points of its own."""
    rng = np.random.default_rng(seed)
    rows = [[*header.split(","), *names]]
    for level, floor in floors.items():
        for place in np.round(rng.uniform(start, 30, (12, 2)), 2):
            dbm = np.round(-40 - 25 * np.log10(np.linalg.norm(RADIOS - place, axis=1) + 1))
            heard = np.where(np.arange(len(MACS)) // 4 == level, dbm, 100)
            rows.append([*place, *([floor] if floor else []), *heard])
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


FLOORS = {0: "F1", 1: "F2", 2: "F3"}


@pytest.fixture
def run(veilway):
    return lambda *words: json.loads(veilway("venue", *words, "--json").stdout)


@pytest.fixture
def points(veilway, tmp_path_factory):
    """Each floor's reference points, as the platform has them."""

    def fetch(name):
        folder = tmp_path_factory.mktemp("export")
        veilway("venue", "export", name, folder)
        document, floors = json.loads((folder / "map.json").read_text()), {}
        for point in document["reference_points"]:
            names = (document["access_points"][column] for column in point["columns"])
            signals = dict(zip(names, point["values"], strict=True))
            floors.setdefault(point["floor"], []).append((point["x"], point["y"], signals))
        return floors

    return fetch


def test_several_files_make_the_map_that_one_would(run, points):
    header, *rows = Path(survey("all.csv", FLOORS)).read_text().splitlines()
    Path("a.csv").write_text("\n".join([header, *rows[:20]]))
    other = "\n".join([header.replace("floor", "Level"), *rows[20:]])
    Path("b.csv").write_text(other.replace(",", ";").replace("F2", "f2"))
    run("import", "one", "all.csv")
    assert run("import", "two", "a.csv", "b.csv")["scans"] == 36
    assert points("two") == points("one")


def test_files_that_do_not_belong_together_are_refused(veilway):
    first, flat = survey("a.csv", FLOORS), survey("b.csv", {0: None}, header="x,y")
    Path("c.csv").write_text(f"lon,lat,floor,{MACS[0]}\n8.5001,47.3,F1,-50\n8.5002,47.3,F1,-60\n")
    for arguments, cause in (
        ([first, first], "given twice"),
        ([flat, first], "a.csv names each scan's floor, and b.csv does not"),
        ([first, "c.csv"], "c.csv in degrees"),
        ([first, flat, "--coordinates", first], "once for each"),
        ([first, "--floor", "F1"], "no venue hall yet"),
    ):
        assert cause in veilway("venue", "import", "hall", *arguments, fails=True).stderr


def test_options_serve_the_next_import_and_evaluate_until_they_are_forgotten(veilway, run):
    columns = [f"WAP{number}" for number in range(len(MACS))]
    Path("names.csv").write_text("".join(f"{a},{b}\n" for a, b in zip(columns, MACS, strict=True)))
    odd = survey("odd.csv", FLOORS, header="across,along,floor", names=columns)
    options = "--x-column", "across", "--y-column", "along", "--access-points", "names.csv"
    first = run("import", "hall", odd, *options, "-k", 2, "--grid", 9)["venue"]

    again = veilway("venue", "import", "hall", odd, "--json")
    assert json.loads(again.stdout)["venue"] == first
    assert "--neighbours 2 --grid 9 --x-column across --y-column along" in again.stderr
    assert run("evaluate", "hall", odd) == run("evaluate", "hall", survey("plain.csv", FLOORS))

    changed = run("import", "hall", "plain.csv", "-k", 1)
    assert (changed["venue"]["neighbours"], changed["grid"]) == (1, 9)
    fresh = run("import", "hall", "plain.csv", "--forget")
    assert (fresh["venue"]["neighbours"], fresh["grid"]) == (3, None)
    assert "no positions" in veilway("venue", "evaluate", "hall", odd, fails=True).stderr


def test_a_file_of_one_floor_warns_and_the_way_back_works(veilway, run, points):
    first = run("import", "hall", survey("all.csv", FLOORS), "--grid", 5)["venue"]
    before = points("hall")
    assert "no earlier map" in veilway("venue", "rollback", "hall", fails=True).stderr

    one = survey("one.csv", {1: "f2"}, seed=1, start=-7)
    assert "would lose them" in veilway("venue", "import", "hall", one, "--dry-run").stderr
    warning = veilway("venue", "import", "hall", one, "--grid", 2).stderr
    assert "no scans on floors F1, F3" in warning and "veilway venue rollback hall" in warning
    back = run("rollback", "hall")
    assert back["venue"]["version"] == first["version"]
    assert back["changes"]["added_floors"] == ["F1", "F3"]

    replaced = run("import", "hall", one, "--floor", "F2")
    after = points("hall")
    assert (replaced["grid"], replaced["changes"]["removed_floors"]) == (5, [])
    assert replaced["changes"]["unchanged_floors"] == ["F1", "F3"]
    assert (after["F1"], after["F3"]) == (before["F1"], before["F3"])
    assert min(x for x, *_ in after["F2"]) < 0 <= min(x for x, *_ in before["F2"])


def test_floor_takes_only_what_it_names_and_labels_a_file_with_no_floors(veilway, run, points):
    run("import", "hall", survey("two.csv", {0: "F1", 1: "F2"}))
    flat = survey("flat.csv", {2: None}, header="x,y")
    assert run("import", "hall", flat, "--floor", "F3")["changes"]["added_floors"] == ["F3"]
    newer = survey("newer.csv", FLOORS, seed=1)
    said = veilway("venue", "import", "hall", newer, "--floor", "f1").stdout
    assert "Left out the scans on F2, F3" in said and "floor F2 is unchanged" in said
    assert [len(on) for on in points("hall").values()] == [12] * 3
    refusal = veilway("venue", "import", "hall", newer, "--floor", "F9", fails=True).stderr
    assert "no scans on floor 'F9', only on F1, F2, F3" in refusal


def test_an_export_imports_as_the_same_venue_and_holds_no_formula(veilway, run):
    labels = {0: "-1", 1: "=1+1", 2: "-1M"}
    path = Path(survey("all.csv", labels, names=["@cmd", *MACS[1:]]))
    path.write_text(path.read_text() + "3,3,-1" + ",100" * len(MACS) + "\n")
    Image.new("RGB", (30, 30), "white").save("plan.png")
    plan = "--plan", "-1=plan.png", "--plan-bounds", "0,0,30,30"
    run("import", "hall", path, "--grid", 6, "-k", 2, *plan)
    command = run("export", "hall", "first")["command"]
    with gzip.open("first/survey.csv.gz", "rt") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"-1", "'=1+1", "'-1M", "'@cmd"} <= cells
    assert "not empty" in veilway("venue", "export", "hall", "first", fails=True).stderr

    veilway("venue", "delete", "hall")
    assert run(*command[2:])["dropped_scans"] == 1
    files = run("export", "hall", "second")["files"]
    assert files == ["map.json", "options.json", "plan--1.png", "survey.csv.gz"]
    for name in ("map.json", "plan--1.png"):
        assert Path("second", name).read_bytes() == Path("first", name).read_bytes()


@pytest.mark.parametrize("text", ["F2", "-1", "=A1", "'=A1", "''+x", "'quoted", "@", ""])
def test_escaped_text_reads_back(text):
    assert unescape(escape(text)) == text
    assert escape(text)[:1] not in ("=", "+", "@")


def test_a_kept_survey_of_the_first_format_opens():
    content = (
        b'{"format":1,"names":["a","b"],"origin":[0.0,0.5,"F1",null],'
        b'"places":[[1.5,2.0,"F1",null]],"walks":["w"],"readings":[{"1":-61.5}]}'
    )
    scans = unpack(gzip.compress(content), "hall")
    origin, place = Place(0, 0.5, "F1"), Place(1.5, 2, "F1")
    assert scans == Scans(scans.path, ["a", "b"], [{1: -61.5}], [place], ["w"], kept_origin=origin)
    assert unpack(pack(scans), "hall") == scans
    with pytest.raises(InputError, match="damaged"):
        unpack(pack(scans)[:-20], "hall")


def test_a_beacon_is_its_uuid_major_and_minor(veilway, run, points):
    rows = (f"{x},{x},0,{UUID},7,{x % 3}.0,-60\n" for x in range(6))
    Path("beacons.csv").write_text("scan,x,y,UUID,Major,Minor,rssi\n" + "".join(rows))
    run("import", "hall", "beacons.csv")
    heard = {name for *_, signals in points("hall")[None] for name in signals}
    assert heard == {f"{UUID}:7:{minor}" for minor in range(3)}
    merged = run("import", "hall", "beacons.csv", "--ignore-column", "minor")
    assert merged["venue"]["access_points"] == 1


def test_evaluate_draws_each_floor_over_its_plan(veilway, run):
    Image.new("RGB", (30, 30), (0, 255, 0)).save("plan.png")
    plan = "--plan", "$a^$=plan.png", "--plan-bounds", "0,0,30,30"
    run("import", "hall", survey("all.csv", {0: "$a^$", 1: "F2"}), *plan)
    run("evaluate", "hall", survey("new.csv", {0: "$a^$", 1: "F2", 2: "F3"}, 1), "--plot", "e.png")
    red, green, _ = np.asarray(Image.open("e.png").convert("RGB"), int).transpose(2, 0, 1)
    thirds = [part.mean() for part in np.array_split(green - red > 100, 3, axis=1)]
    assert thirds[0] > 0.3 and thirds[2] == 0
