"""Three real surveys, from the files as published to fixes through the SDK and HTTP."""

import json
import os
import subprocess

import numpy as np
import pytest
from veilway_platform.locate.documents import Tiles

from infra.harness.operator import Operator
from infra.reference.locate import NOT_HEARD, Reference, powers
from infra.reference.tiles import encode
from infra.tools import ROOT
from tests.support.meddling import weighed

DATA = ROOT.parent / "shared/data/wifi"

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the public surveys are not in ../shared")


def ujiindoorloc():
    files = [DATA / f"ujiindoorloc/{name}Data.csv.gz" for name in ("training", "validation")]
    survey, tests = (np.loadtxt(path, delimiter=",", skiprows=1) for path in files)
    names = [f"WAP{column:03}" for column in range(1, 521)]
    return (
        Reference(names, survey[:, :520], survey[:, 520:524]),
        tests[:, :520],
        tests[:, 520:523],
        files[:1],
        files[1:],
    )


def tampere():
    survey, tests = (
        [
            DATA / f"tampere/{name}_rss_21Aug17.csv.gz",
            "--coordinates",
            DATA / f"tampere/{name}_coordinates_21Aug17.csv",
        ]
        for name in ("Training", "Test")
    )
    dbm, places, scans = (np.loadtxt(path, delimiter=",") for path in (*survey[::2], tests[0]))
    reference = Reference([f"AP{column}" for column in range(1, 993)], dbm, places)
    return reference, scans, np.loadtxt(tests[2], delimiter=","), survey, tests


def mall():
    files = [DATA / f"mall/{name}.csv.gz" for name in ("survey", "walks")]
    survey, walks = (np.loadtxt(path, str, delimiter=",", skiprows=1) for path in files)
    columns = {name: at for at, name in enumerate(dict.fromkeys(survey[:, 2].tolist()))}

    def table(rows):
        _, first, scan = np.unique(rows[:, :2], axis=0, return_index=True, return_inverse=True)
        dbm = np.full((len(first), len(columns) + 1), -np.inf)
        column = [columns.get(name, -1) for name in rows[:, 2]]
        np.maximum.at(dbm, (scan, column), rows[:, 3].astype(float))
        places = np.char.lstrip(rows[first, 4:], "F").astype(float)
        return np.where(np.isinf(dbm), NOT_HEARD, dbm)[:, :-1], places

    dbm, places = table(survey)
    origin = min(places[:, :2].tolist())
    squares = np.c_[(places[:, :2] - origin) // 4, places[:, 2]]
    square = np.unique(squares, axis=0, return_inverse=True)[1]
    centres = np.array([places[square == at].mean(axis=0) for at in range(square.max() + 1)])
    reference = Reference(columns, dbm, centres[square])
    return reference, *table(walks), files[:1], files[1:]


@pytest.mark.parametrize(
    ("load", "metres", "floors"), [(ujiindoorloc, 7.9, 0.94), (tampere, 8.6, 0.92)]
)
@pytest.mark.slow
def test_fixes_equal_a_plain_knn_and_are_accurate(embedded, veilway, load, metres, floors):
    reference, scans, _, survey, tests = load()
    with Operator(embedded) as operator:
        remote = ["--url", embedded.url, "--key", operator.key]
        veilway("venue", "import", "site", *survey, "--exact", *remote)
        result = json.loads(veilway("venue", "evaluate", "site", *tests, "--json", *remote).stdout)
        assert (result["scans"], result["refused"]) == (len(scans), 0)
        assert result["mean_error_m"] <= metres
        assert result["floor_hit_rate"] >= floors

        venue = operator.client().venue("site")
        for dbm in scans[:: len(scans) // 200][:200]:
            venue.prepare(1, batch=40)
            for stocked in (True, False):
                fix = venue.locate(reference.scan(dbm))
                assert fix.stocked == stocked
                reference.check(fix, dbm)


def accuracy(reference, neighbours, truths):
    """The mean error, and the share of right floors."""
    near = reference.places[np.array(neighbours)]
    errors = np.linalg.norm(near[:, :, :2].mean(axis=1) - truths[:, :2], axis=1)
    floors = np.where(near[:, 1, 2] == near[:, 2, 2], near[:, 1, 2], near[:, 0, 2])
    return errors.mean(), np.isclose(floors, truths[:, 2]).mean()


def check_against_the_model(reference, document, scans, path):
    """Only the core's own tests can see a fix's noise."""
    signals = [[(at, row[at]) for at in row.nonzero()[0].tolist()] for row in powers(scans)]
    tiles = list(Tiles(**document["tiles"]).compile().dump())
    path.write_text(json.dumps([*reference.map.shape, tiles, signals]))
    command = ["cargo", "test", "-p", "veilway-protocols", "--test", "tiled", "--", "--ignored"]
    variables = os.environ | {"VEILWAY_TEST_SURVEY": str(path)}
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert " 1 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(("load", "kilobytes"), [(ujiindoorloc, 120), (tampere, 120), (mall, 140)])
@pytest.mark.slow
def test_tiled_fixes_are_small_and_nearly_as_accurate(embedded, veilway, tmp_path, load, kilobytes):
    reference, scans, truths, survey, _ = load()
    with Operator(embedded) as operator:
        veilway("venue", "import", "site", *survey, "--url", embedded.url, "--key", operator.key)
        operator.call("PUT", "/venues/site/quotas", {"fixes_per_device": len(scans)})
        tiles, document = (
            operator.tiles("site"),
            operator.call("GET", "/venues/site/map?tiles=true"),
        )
        for tile, values in zip(tiles.tiles, tiles.values, strict=True):
            own = reference.strengths[np.ix_(tile["rows"], tile["columns"])]
            assert np.array_equal(values, list(map(encode, own)))

        sizes, classical = [], []
        client = operator.client("other", **weighed(operator, classical)).without_post_quantum()
        client.venue("site").locate(reference.scan(scans[0]))
        venue = operator.client(**weighed(operator, sizes)).venue("site")
        fixes = [venue.locate(reference.scan(dbm)) for dbm in scans]
    assert all(map(tiles.allows, fixes, scans))
    exact = accuracy(reference, list(map(reference.neighbours, scans)), truths)
    tiled = accuracy(reference, [fix.neighbours for fix in fixes], truths)
    first, later = sizes[:5], sizes[5:]
    print(f"{exact=} {tiled=} {max(later)=} {sum(first)=} {sum(classical)=}")
    assert len(later) == len(scans) - 1 and max(later) <= 1_000 * kilobytes
    assert sum(first) <= 750_000 and sum(classical) <= 320_000
    assert tiled[0] <= 1.05 * exact[0] and tiled[1] >= exact[1] - 0.012
    check_against_the_model(reference, document, scans, tmp_path / "survey.json")
