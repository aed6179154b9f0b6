"""A floor's files, as an operator would upload them."""

import csv
import gzip
import json
import math
import random
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from infra.tools import ROOT

MALL = ROOT.parent / "shared/data/wifi/mall"
WIDTH, DEPTH = 60, 40


class FloorFiles(NamedTuple):
    survey: Path
    control_points: Path
    plan: Path
    zones: Path


def degrees(x, y):
    """Near 48° north, to within a centimetre or two."""
    return 16 + x / 74_625, 48 + y / 111_190


def survey_text(step=5, floors=("F2",)):
    """Two scans at each place of a grid."""
    rng = random.Random(step)
    radios = [(rng.uniform(0, WIDTH), rng.uniform(0, DEPTH)) for _ in range(24)]
    lines = ["x,y,floor," + ",".join(f"02:00:00:00:00:{at:02x}" for at in range(len(radios)))]
    for floor in floors:
        for place in 2 * [(x, y) for x in range(2, WIDTH, step) for y in range(2, DEPTH, step)]:
            dbm = (-35 - 30 * math.log10(2 + math.dist(place, one)) for one in radios)
            cells = [*place, floor, *(round(rng.gauss(one, 3)) for one in dbm)]
            lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def zones_json(name, place=degrees):
    ring = [[*place(*corner)] for corner in [(0, 0), (20, 0), (20, 10), (0, 10), (0, 0)]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    feature = {"type": "Feature", "properties": {"name": name}, "geometry": geometry}
    return {"type": "FeatureCollection", "features": [feature]}


def generated(folder):
    files = FloorFiles(*(folder / name for name in ("a.csv", "points.csv", "F2.png", "F2.geojson")))
    files.survey.write_text(survey_text())
    rows = [("F2", x, y, *degrees(x, y)) for x, y in [(0, 0), (WIDTH, 0), (WIDTH, DEPTH)]]
    lines = ["floor,x,y,longitude,latitude", *(",".join(map(str, row)) for row in rows)]
    files.control_points.write_text("\n".join(lines))
    Image.new("L", (10 * WIDTH, 10 * DEPTH), "gainsboro").save(files.plan)
    files.zones.write_text(json.dumps(zones_json("Bakery")))
    return files


def of_mall(folder):
    """Its floor F2 alone, which imports in a third of the time."""
    survey, points = folder / "survey.csv", folder / "control-points.csv"
    with gzip.open(MALL / "survey.csv.gz", "rt") as whole:
        _copy_floor(whole, survey)
    with (MALL / points.name).open() as whole:
        _copy_floor(whole, points)
    return FloorFiles(survey, points, MALL / "plans/F2.png", MALL / "plans/F2.geojson")


def _copy_floor(lines, path):
    rows = csv.reader(lines)
    header = next(rows)
    column = header.index("floor")
    with path.open("w") as file:
        csv.writer(file).writerows([header, *(row for row in rows if row[column] == "F2")])
