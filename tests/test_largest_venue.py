"""A generated campus with the most reference points that a venue takes."""

import numpy as np
import pytest

from infra.harness.operator import Operator
from infra.reference.locate import NOT_HEARD
from tests.support.meddling import weighed


@pytest.mark.slow
def test_a_tiled_fix_among_10_000_points_takes_under_260_kb(embedded, veilway, tmp_path):
    """Ten floors of points 4 m apart, with an access point for every four."""
    rng, at = np.random.default_rng(0), np.arange(10_000)
    places = np.c_[at % 40 * 4, at // 40 % 25 * 4, at // 1_000]
    radios = rng.permutation(places)[:2_500]

    def listen(place):
        metres = np.linalg.norm((radios - place) * [1, 1, 10], axis=1) + 2
        dbm = np.round(-38 - 34 * np.log10(metres) + rng.normal(0, 4, len(radios)))
        return {f"ap{column}": dbm[column] for column in np.flatnonzero(dbm >= -85)}

    with (path := tmp_path / "campus.csv").open("w") as survey:
        survey.write("x,y,floor,ap,rssi\n")
        for x, y, floor in places:
            for name, dbm in listen([x, y, floor]).items():
                survey.write(f"{x},{y},{floor},{name},{dbm}\n")
    with Operator(embedded) as operator:
        remote = ["--url", embedded.url, "--key", operator.key]
        print(veilway("venue", "import", "campus", path, *remote).stdout)
        names = operator.call("GET", "/venues/campus/map")["access_points"]
        tiles, sizes = operator.tiles("campus"), []
        venue = operator.client(**weighed(operator, sizes)).venue("campus")
        for scan in map(listen, places[::50]):
            dbm = np.array([scan.get(name, NOT_HEARD) for name in names])
            assert tiles.allows(venue.locate(scan), dbm)
    print(f"{sizes[-1]=} {sum(sizes[:5])=}")
    assert sizes[-1] <= 260_000
