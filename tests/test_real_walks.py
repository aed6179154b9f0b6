"""The expected error, the radius and the tracker on real surveys, imported with no options."""

import csv
import gzip
import json
import math
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest
from veilway import NothingHeardError

from infra.harness.operator import Operator
from tests.test_real_surveys import DATA, tampere, ujiindoorloc

MALL = DATA / "mall"

pytestmark = [
    pytest.mark.skipif(not DATA.exists(), reason="the public surveys are not in ../shared"),
    pytest.mark.slow,
]


def check(found, fixes, truths):
    errors = np.array([math.dist((f.x, f.y), t[:2]) for f, t in zip(fixes, truths, strict=True)])
    radii = np.array([fix.accuracy for fix in fixes])
    expected, coverage = found["expected_error_m"], np.mean(errors <= radii)
    print(f"{found['grid']=} {expected=} {errors.mean()=} {radii.mean()=} {coverage=}")
    assert 0.7 <= expected / errors.mean() <= 1.4
    assert 0.60 <= coverage <= 0.76
    return errors.mean()


def imported(veilway, embedded, operator, *arguments):
    remote = ["--url", embedded.url, "--key", operator.key]
    return json.loads(veilway("venue", "import", "site", *arguments, "--json", *remote).stdout)


@pytest.mark.parametrize("load", [ujiindoorloc, tampere])
def test_the_expected_error_and_the_radius_hold(embedded, veilway, load):
    reference, scans, truths, survey, _ = load()
    with Operator(embedded) as operator:
        found = imported(veilway, embedded, operator, *survey)
        operator.call("PUT", "/venues/site/quotas", {"fixes_per_device": len(scans)})
        venue = operator.client().venue("site")
        check(found, [venue.locate(reference.scan(dbm)) for dbm in scans], truths)


def mall_walks():
    """Each walk's scans in order, as (seconds, scan, true place)."""
    walks = defaultdict(dict)
    with gzip.open(MALL / "walks.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            at, truth = int(row["timestamp"]) / 1_000, (float(row["x"]), float(row["y"]))
            _, scan, _ = walks[row["walk"]].setdefault(at, (at, {}, truth))
            scan[row["bssid"]] = max(float(row["rssi"]), scan.get(row["bssid"], -math.inf))
    return [[walk[at] for at in sorted(walk)] for walk in walks.values()]


def steps(walks):
    return [math.dist((a.x, a.y), (b.x, b.y)) for fixes in walks for a, b in pairwise(fixes)]


def test_the_mall_goes_from_walks_to_a_steady_dot_in_a_shop(embedded, veilway):
    walks, site = mall_walks(), ["--control-points", MALL / "control-points.csv"]
    for floor in ("F2", "F3", "F4"):
        site += ["--plan", MALL / f"plans/{floor}.png", "--zones", MALL / f"plans/{floor}.geojson"]
    truths = [truth for walk in walks for *_, truth in walk]
    with Operator(embedded) as operator:
        found = imported(veilway, embedded, operator, MALL / "survey.csv.gz", *site)
        venue = operator.client().venue("site")
        single = [[venue.locate(scan) for _, scan, _ in walk] for walk in walks]
        faint = [name for walk in walks for name, dbm in walk[0][1].items() if dbm <= -88]
        weak = []
        for name in faint[::20]:
            with suppress(NothingHeardError):
                weak.append(venue.locate({name: -94}))

        client, tracked, moved = operator.client("walker"), [], []
        venue = client.venue("site")
        for walk in walks:
            tracker = venue.track()
            tracked.append([])
            for at, scan, _ in walk:
                tracked[-1].append(tracker.update(scan, at=at))
                moved.append(client.traffic.bytes_sent + client.traffic.bytes_received)

    single_error, tracked_error = (
        check(found, [fix for walk in fixes for fix in walk], truths) for fixes in (single, tracked)
    )
    single_step, tracked_step = (np.percentile(steps(fixes), 95) for fixes in (single, tracked))
    least = min(fix.accuracy for fix in weak)
    print(f"{np.percentile([fix.accuracy for fix in weak], [5, 50])=}")
    print(f"{single_step=} {tracked_step=} {moved[299]=} {least=} {len(weak)=}")
    assert tracked_step <= 0.6 * single_step and tracked_error <= 1.02 * single_error
    assert moved[299] < 45_000_000, "ten minutes of scans two seconds apart"
    assert least >= 30
    assert len({zone.name for walk in tracked for fix in walk for zone in fix.entered}) > 5
