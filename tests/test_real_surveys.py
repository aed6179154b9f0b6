"""UJIIndoorLoc and Tampere, from the files as published to fixes through the SDK and HTTP."""

import json

import numpy as np
import pytest

from infra.harness.operator import Operator
from infra.reference.locate import Reference
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data/wifi"

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the public surveys are not in ../shared")


def ujiindoorloc():
    files = [DATA / f"ujiindoorloc/{name}Data.csv.gz" for name in ("training", "validation")]
    survey, tests = (np.loadtxt(path, delimiter=",", skiprows=1) for path in files)
    names = [f"WAP{column:03}" for column in range(1, 521)]
    return (
        Reference(names, survey[:, :520], survey[:, 520:524]),
        tests[:, :520],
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
    return Reference([f"AP{column}" for column in range(1, 993)], dbm, places), scans, survey, tests


@pytest.mark.parametrize(
    ("load", "metres", "floors"), [(ujiindoorloc, 7.9, 0.94), (tampere, 8.6, 0.92)]
)
@pytest.mark.slow
def test_fixes_equal_a_plain_knn_and_are_accurate(embedded, veilway, load, metres, floors):
    reference, scans, survey, tests = load()
    with Operator(embedded) as operator:
        remote = ["--url", embedded.url, "--key", operator.key]
        veilway("venue", "import", "site", *survey, *remote)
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
