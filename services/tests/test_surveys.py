"""Surveys as people save them give the same map, or a message that names the cause."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from veilway_files import InputError, numbers
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import MapOptions, import_survey
from veilway_platform.locate.surveys.reading import read_scans

MACS = [f"a4:2b:b0:00:00:0{number}" for number in (1, 2, 3)]
WIDE = f"""x,y,floor,{",".join(MACS)}
1.5,2.25,0,-40,-71.5,100
1.5,2.25,0,-44,100,100
1204.125,8,1,100,-55,-80
30,-4.5,1,-90,100,-50
"""
LONG = f"""Scan ID,SSID,BSSID,level,X (m),Y (m),Floor
a,cafe,{MACS[0]},-40,1.5,2.25,0
b,cafe,{MACS[0].upper()},-44,1.5,2.25,0
a,"a, b",{MACS[1]},-71.5,1.5,2.25,0.0
c,,{MACS[1]},-55,1204.125,8,1
c,,{MACS[2]},-80,1204.125,8,1
d,,{MACS[2]},-50,30,-4.5,1
d,,{MACS[0]},-90,30,-4.5,1
"""
SIGNALS = "".join(line.split(",", 3)[3] + "\n" for line in WIDE.splitlines()[1:])
PLACES = "".join(line.rsplit(",", 3)[0] + "\n" for line in WIDE.splitlines()[1:])


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(content, name="survey.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def mapped(content, places=None, shaping=None, **reading):
    scans = read_scans(save(content), places and save(places, "places.csv"), ReadOptions(**reading))
    return import_survey(scans, shaping or MapOptions()).mapped.document


def test_a_clean_survey_gives_the_encoded_average_of_each_place():
    points = [(p.x, p.y, p.floor, p.columns, p.values) for p in mapped(WIDE).reference_points]
    assert points == [
        (1.5, 2.25, "0", [0, 1], [15, 6]),
        (30, -4.5, "1", [0, 2], [4, 15]),
        (1204.125, 8, "1", [1, 2], [15, 10]),
    ]


SAME = {
    "long": LONG,
    "long with no scan id": "\n".join(line.split(",", 1)[1] for line in LONG.splitlines()),
    "long with a total": LONG + "Total,,,-430.5,2472.75,12.5,4\n",
    "gzip": gzip.compress(WIDE.encode()),
    "windows": "\ufeff" + WIDE.replace("\n", "\r\n"),
    "tabs": WIDE.replace(",", "\t"),
    "spaces": WIDE.replace(",", "   "),
    "decimal commas": WIDE.replace(",", ";").replace(".", ","),
    "thousands": WIDE.replace("1204.125", '"1,204.125"'),
    "titles and gaps": "Survey, March\n\n" + WIDE.replace("\n30", "\n,,,,,\n# a note\n30") + "\n\n",
    "other names": WIDE.replace("x,y,floor", " LONGITUDE,Latitude ,FLOOR"),
    "blank": WIDE.replace(",100", ","),
    "minus 110": WIDE.replace(",100", ",-110"),
    "zero": WIDE.replace(",100", ",0"),
    "units": WIDE.replace("-40", "−40 dBm"),
    "two files joined": WIDE.replace("\n30", "\n" + WIDE.splitlines()[0] + "\n30"),
    "other columns": "".join(
        f"{a},{line},{b}\n"
        for line, a, b in zip(WIDE.splitlines(), ["", 0, 1, 2, 3], ["phone", *"abcd"], strict=True)
    ),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_same_map(variant):
    assert mapped(SAME[variant]) == mapped(WIDE)


@pytest.mark.parametrize(
    "names",
    ["\n".join(MACS), "column;bssid\n" + "".join(f"{n};{mac}\n" for n, mac in enumerate(MACS, 1))],
)
def test_a_headerless_pair_with_its_access_points_gives_the_same_map(names):
    signals = "RSS\n" + SIGNALS.replace("100", "") + ",,\n"
    assert mapped(signals, PLACES + "9,9,9\n", access_points=save(names, "names.csv")) == mapped(
        WIDE
    )


def test_options_name_unusual_columns():
    unusual = WIDE.replace("x,y,floor", "Ost,Nord,Etage").replace(",100", ",-100")
    columns = {"x": "ost", "y": "nord", "floor": "etage"}
    assert mapped(unusual, columns=columns, not_heard=(-100,)) == mapped(WIDE)


REFUSED = [
    (WIDE.replace("-55", "-5S"), f"row 4, column {MACS[1]}: '-5S' is no signal strength"),
    (WIDE.replace("-55", "55"), "row 4, column .*'55' is no signal"),
    (WIDE.replace("30,", ","), "row 5, column x: an empty cell is not a coordinate"),
    (WIDE.replace("30,", "inf,"), "row 5, column x"),
    (WIDE.replace("-90,", ""), "row 5: it has 5 cells, and the table has 6"),
    (WIDE.replace(MACS[2], MACS[0].upper()), "two columns stand for"),
    (WIDE.replace("floor", "lon"), "x, lon could each be x"),
    ("x;y;ap1;ap2\n1.234;2;-50;-60\n", "row 2, column x: '1.234' can be read two ways"),
    (WIDE.replace("x,y,", "x,north south,"), "no y column"),
    ("x,y,rssi\n0,0,-40\n", "signals in rssi, and no column that says whose"),
    (WIDE.splitlines()[0], "a header and no scans"),
    ("\n,,\n", "is empty"),
    (WIDE.encode("utf-16"), "not UTF-8"),
    (b"PK\x03\x04", "save the table as CSV"),
    (gzip.compress(WIDE.encode())[:-9], "cannot be read"),
    (gzip.compress(b"1" * 2_000_000), "a row may have 1,000,000 characters"),
    (
        LONG.replace(f"d,,{MACS[0]}", "d,,"),
        "row 8, column BSSID: an empty cell names no access point",
    ),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        mapped(content)


def test_files_matched_by_row_must_be_equally_long():
    with pytest.raises(InputError, match=r"4 scans and places\.csv has 5 positions"):
        mapped(SIGNALS, PLACES + "9,9,9\n")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,5", 1.5),
        ("-0,125", -0.125),
        ("4.864.920,77", 4864920.77),
        ("4 864 920.5", 4864920.5),
        ("1E+03", 1000),
        ("1,2,3", None),
        ("1_0", None),
        ("nan", None),
    ],
)
def test_numbers_are_read_in_their_common_spellings(cell, value):
    assert set(numbers.readings(cell).values()) == {value} - {None}


def test_degrees_are_told_by_their_values_and_measured_in_metres(veilway):
    def survey(step):
        return f"lon,lat,ap1,ap2\n10,60,-40,-80\n{10 + step},60,-80,-40\n"

    assert [mapped(survey(step)).units for step in (0.0002, 2)] == ["degrees", "metres"]
    veilway("venue", "import", "north", save(survey(0.0002)), "-k", 2)
    result = json.loads(veilway("venue", "evaluate", "north", "survey.csv", "--json").stdout)
    assert result["mean_error_m"] == pytest.approx(5.56, abs=0.01)


def test_import_reports_prunes_and_warns(veilway):
    survey = save(WIDE.replace("a4:2b:b0:00:00:", "WAP0") + "7,7,1,100,100,100\n")
    result = veilway("venue", "import", "hall", survey, "--max-access-points", 2)
    for part in ("Read 5 scans of 3", "Dropped 1 scans", "1 weakest", "With 3 access points"):
        assert part in result.stdout
    assert "no phone's scan could match" in result.stderr
    names = save("BSSID,Name\n" + "".join(f"{mac},wap00{mac[-1]}\n" for mac in MACS), "names.csv")
    assert not veilway("venue", "import", "hall", survey, "--access-points", names).stderr


def test_a_bad_file_changes_nothing(veilway):
    veilway("venue", "import", "hall", save(WIDE))
    before = veilway("venue", "list", "--json").stdout
    assert "row 6" in veilway("venue", "import", "hall", save(WIDE + "1,2\n"), fails=True).stderr
    assert veilway("venue", "list", "--json").stdout == before
    veilway("venue", "delete", "hall")
    assert json.loads(veilway("venue", "list", "--json").stdout) == []


@pytest.mark.slow
def test_a_survey_of_5000_places_and_4000_access_points_is_imported(veilway):
    rng = np.random.default_rng(0)
    rows = (
        f"{point % 100 * 3},{point // 100 * 3},"
        f"ap{(point + offset) % 4000},{rng.integers(-90, -40)}\n"
        for point in range(5000)
        for offset in range(8)
    )
    survey = save("x,y,ap,rssi\n" + "".join(rows))
    report = json.loads(veilway("venue", "import", "campus", survey, "--json").stdout)
    assert (report["venue"]["reference_points"], report["venue"]["access_points"]) == (5000, 4000)
    assert any("must call `prepare`" in warning for warning in report["warnings"])
    merged = json.loads(veilway("venue", "import", "campus", survey, "--grid", 6, "--json").stdout)
    assert merged["venue"]["reference_points"] == 1250
