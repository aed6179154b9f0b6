"""Tariffs that are not saved as their formats ask, and what the node says of them."""

from pathlib import Path

import pytest
from veilway_edge.fares import Passes
from veilway_edge.source import Source
from veilway_files import InputError

from edge.tests.tariffs import NETWORK, SAVED, V1, V2, fare, gtfs, ride
from infra.harness.edges import plans


def test_a_tariff_is_read_in_the_encoding_that_is_named(tmp_path):
    (feed := tmp_path / "feed").mkdir()
    for name, text in (NETWORK | V1).items():
        (feed / f"{name}.txt").write_text(text.replace("Top", "Höhe"), encoding="cp1252")
    (bikes := tmp_path / "plans.json").write_text(
        plans(ride=1).replace('"name": "ride"', '"name": "Vélo"'), encoding="cp1252"
    )
    for path, kind, name in [(feed, "stops", "B | Höhe"), (bikes, "plans", "Vélo")]:
        source = Source(str(path), Path())
        assert name in source.read(Passes(), None, "cp1252").catalogue()[kind].values()
        with pytest.raises(InputError, match="name its `encoding`"):
            source.read(Passes(), None)
        with pytest.raises(InputError, match="is unknown"):
            source.read(Passes(), None, "klingon")


@pytest.mark.parametrize(
    ("saved", "note"),
    [
        ("by Windows", "fare_rules.txt had 1 of its rows dropped as empty."),
        ("by a continental spreadsheet", "fare_rules.txt is separated by ';'."),
        ("under a title", "fare_rules.txt has its header in row 3."),
    ],
)
def test_a_feed_says_how_each_unusual_file_was_read(tmp_path, saved, note):
    tariff = gtfs(tmp_path, V1, SAVED[saved])
    assert fare(tariff, ride("A", "SUM")) == "2.00"
    assert f"  {note}" in tariff.notes


def test_a_feed_says_which_fares_it_uses(tmp_path):
    (note,) = gtfs(tmp_path, V1 | V2).notes
    assert note.endswith("as GTFS fares v2, in UTF-8.")
