"""The error that import expects, the grid that it picks by it, and the radius of a fix."""

import json
from pathlib import Path

import numpy as np
import pytest

RADIOS = np.random.default_rng(0).uniform(0, 60, (30, 2))
NAMES = [f"02:00:00:00:00:{number:02x}" for number in range(len(RADIOS))]


def table(name, walks):
    """`walks` has the places of each. Each has its own phone, which mishears in its own way."""
    rng = np.random.default_rng(len(walks))
    rows = [",".join(["walk", "x", "y", *NAMES])]
    for walk, places in enumerate(walks):
        bias = rng.normal(0, 6, len(RADIOS))
        for place in places:
            dbm = -40 - 30 * np.log10(np.linalg.norm(RADIOS - place, axis=1) + 1) + bias
            rows.append(",".join([f"w{walk}", *(f"{one:.1f}" for one in (*place, *dbm))]))
    Path(name).write_text("\n".join(rows))
    return name


def crossing(count, scans):
    ends = np.random.default_rng(count).uniform(0, 60, (count, 2, 2))
    return [np.linspace(start, end, scans) for start, end in ends]


@pytest.fixture
def run(veilway):
    return lambda *words: json.loads(veilway("venue", *words, "--json").stdout)


def test_a_new_venue_gets_a_grid_an_honest_error_and_a_radius(run):
    found = run("import", "hall", table("survey.csv", crossing(40, 20)), "--exact")
    real = run("evaluate", "hall", table("walks.csv", crossing(150, 4)))
    assert found["grid"] and found["venue"]["reference_points"] <= 400
    assert 0.7 <= found["expected_error_m"] / real["mean_error_m"] <= 1.4
    assert 0.60 <= real["radius_coverage"] <= 0.76

    rows = (f"{at},{name},-94,0,0" for at, name in enumerate(NAMES))
    Path("weak.csv").write_text("\n".join(["scan,bssid,rssi,x,y", *rows]))
    assert run("evaluate", "hall", "weak.csv")["mean_radius_m"] > 3 * real["mean_radius_m"]


def test_walks_that_never_meet_cannot_test_each_other(run):
    apart = [np.linspace((0, y), (60, y), 20) for y in range(0, 60, 10)]
    found = run("import", "hall", table("survey.csv", apart), "--dry-run")
    assert found["held_out"].startswith("neighbourhoods")
    assert found["expected_error_m"] is None and "on the move" in found["expected_error_doubt"]


def test_a_tiny_survey_says_why_it_cannot_tell(veilway, run):
    survey = table("survey.csv", crossing(1, 5))
    assert "cannot tell the error" in veilway("venue", "import", "hall", survey).stdout
    result = run("evaluate", "hall", survey)
    assert (result["expected_error_m"], result["radius_coverage"]) == (None, None)
