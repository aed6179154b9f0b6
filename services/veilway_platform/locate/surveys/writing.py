"""Writes a survey's tables, which read back as the same scans."""

import csv
import gzip
from pathlib import Path
from typing import TextIO

from veilway_files.formulas import escape

from veilway_platform.locate.surveys.scans import Scans

_NOT_HEARD = 100


def write_survey(survey: Scans, path: Path) -> None:
    """As a gzipped long table."""
    with gzip.open(path, "wt", compresslevel=6, encoding="utf-8", newline="") as file:
        _write_long(survey, file)


def write_identifiers(identifiers: dict[str, str], path: Path) -> None:
    """As `--access-points` takes them."""
    with path.open("w", encoding="utf-8", newline="") as file:
        pairs = ([*map(escape, pair)] for pair in identifiers.items())
        csv.writer(file, lineterminator="\n").writerows([["column", "bssid"], *pairs])


def _write_long(survey: Scans, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    # Text comes after a number, so that no row reads as a comment or a total.
    writer.writerow(["scan", "x", "y", "floor", "building", "walk", "bssid", "rssi"])
    names = [*map(escape, survey.names)]
    named = 0
    for index, (place, readings) in enumerate(zip(survey.places, survey.readings, strict=True)):
        texts = place.floor, place.building, survey.walks[index] if survey.walks else None
        start = [index + 1, place.x, place.y, *(escape(text or "") for text in texts)]
        # A long table's access points are in the order of their first rows, which the map keeps.
        last = len(names) if index == len(survey.places) - 1 else max(readings, default=-1) + 1
        for column in sorted({*readings, *range(named, last)}):
            writer.writerow([*start, names[column], f"{readings.get(column, _NOT_HEARD):.15g}"])
        named = max(named, last)
        if not readings:
            writer.writerow([*start, "", _NOT_HEARD])
