"""What import holds out, which tiles it picks, and which protocol a venue gets."""

import json
from pathlib import Path

import numpy as np
import pytest
from veilway_core.locate import no_directory
from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import MapOptions, import_survey
from veilway_platform.locate.surveys.reading import read_scans
from veilway_platform.store.schema import venues

from infra.reference.locate import RandomVenue

RADIOS = np.random.default_rng(0).uniform(0, 40, (16, 2))


def walks(count, seed, header="walk"):
    """Scans a metre apart. Each walk has its own phone, which mishears in its own way."""
    rng = np.random.default_rng(seed)
    rows = [",".join([header, "x", "y", *(f"ap{at}" for at in range(len(RADIOS)))])]
    for walk in range(count):
        start, end, bias = *rng.uniform(0, 40, (2, 2)), rng.normal(0, 5, len(RADIOS))
        for place in np.linspace(start, end, 12):
            dbm = -40 - 30 * np.log10(np.linalg.norm(RADIOS - place, axis=1) + 1) + bias
            rows.append(",".join([f"w{walk}", *(f"{one:.1f}" for one in (*place, *dbm))]))
    path = Path(f"walks-{seed}.csv")
    path.write_text("\n".join(rows))
    return path


def report(veilway, *arguments):
    return json.loads(veilway("venue", "import", "hall", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("header", "held_out"), [("Walk ID", "whole walks"), ("note", "neighbourhoods of 12 m")]
)
def test_the_expected_error_is_near_that_of_new_walks(veilway, header, held_out):
    found = report(veilway, walks(40, 1, header), "--grid", "none")
    real = json.loads(veilway("venue", "evaluate", "hall", walks(40, 2), "--json").stdout)
    assert found["held_out"] == held_out
    assert found["expected"]["mean_error_m"] == pytest.approx(real["mean_error_m"], rel=0.3)
    # With so few access points and places so close, the tiles' coarse distances do cost accuracy.
    assert found["expected_tiled"]["mean_error_m"] > 1.05 * found["expected_exact"]["mean_error_m"]
    assert any("consider --exact" in warning for warning in found["warnings"])


def test_a_column_of_any_name_can_hold_the_walks(veilway):
    survey = walks(6, 1, "note")
    assert report(veilway, survey, "--walk-column", "note")["held_out"] == "whole walks"
    assert report(veilway, walks(4, 1))["held_out"] != "whole walks", "too few to hold any out"
    survey = walks(7, 1)
    survey.write_text(survey.read_text().replace("w0,", ","))
    assert report(veilway, survey)["held_out"] != "whole walks", "some scans are on none"


def test_import_tells_of_both_protocols_and_of_the_directory(veilway):
    said = veilway("venue", "import", "hall", walks(10, 1)).stdout
    for part in ("Tiled: ", "Exact: ", "A tiled fix takes", "from stock", "It is a coarse map"):
        assert part in said


def test_a_new_venue_is_tiled_and_a_venue_keeps_its_protocol(veilway):
    first, second = walks(6, 1), walks(6, 2)
    imports = [[first], [first], [second], [second, "--exact"], [first], [first, "--tiled"]]
    venues = [report(veilway, *arguments)["venue"] for arguments in imports]
    assert [one["protocol"] for one in venues] == ["tiled"] * 3 + ["exact"] * 2 + ["tiled"]
    versions = [one["version"] for one in venues]
    assert versions[0] == versions[1] and len(set(versions)) == 5


def test_the_order_of_a_surveys_rows_changes_no_tile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path, progress = walks(10, 1), []

    def body():
        survey = read_scans(path, None, ReadOptions())
        return import_survey(survey, MapOptions(), lambda *step: progress.append(step)).map_json(
            "tiled"
        )

    first, (header, *rows) = body(), path.read_text().splitlines()
    assert progress == [(done + 1, len(progress)) for done in range(len(progress))]
    path.write_text("\n".join([header, *reversed(rows)]))
    assert body() == first


def test_tiles_do_not_outlive_a_map_that_a_pod_of_release_1_replaces(open_own_platform):
    store, document = open_own_platform().store, RandomVenue().document()
    store.tenants.create("acme")
    tiled = store.venues.put("acme", "hall", RadioMap(**document, protocol="tiled"))
    with store.database.write() as connection:
        connection.execute(venues.update().values(version=bytes(16)))
    assert (tiled.protocol, store.venues.get("acme", "hall").protocol) == ("tiled", "exact")
    assert store.venues.load("acme", "hall", bytes(16)).tiled_map is None
    assert store.venues.layout("acme", "hall", with_directory=True)[1].endswith(no_directory())
