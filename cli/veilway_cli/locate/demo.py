"""`veilway demo locate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import veilway
from veilway_files import InputError
from veilway_files.wording import size
from veilway_platform.locate.surveys import accuracy
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import MapOptions, import_survey
from veilway_platform.locate.surveys.reading import (
    read_scans,
    require_match,
    require_places,
    require_same_width,
)
from veilway_platform.locate.surveys.scans import Scans

from veilway_cli.api import remote_options
from veilway_cli.locate import sample
from veilway_cli.locate.options import FILE, with_map_options, with_read_options
from veilway_cli.locate.plot import draw
from veilway_cli.locate.walk import Walk, walk
from veilway_cli.plots import plot_option
from veilway_cli.stage import Stage, open_stage
from veilway_cli.terminal import json_option, print_json, print_table, say

_STOCKED = 3
_KINDS = {"direct": "With no stock", "stocked": "From stock", "preparation": "Stocking, ahead"}


@click.command()
@click.option("--survey", type=FILE, help="The operator's survey.  [default: a generated venue]")
@click.option("--scans", type=FILE, help="The scans to locate.")
@click.option("--survey-coordinates", type=FILE, help="The survey's positions, if kept apart.")
@click.option("--scan-coordinates", type=FILE, help="The scans' positions, if kept apart.")
@click.option("--limit", type=click.IntRange(1), help="Locate only the first N scans.")
@click.option(
    "--stocked",
    default=_STOCKED,
    show_default=True,
    type=click.IntRange(0),
    help="Serve this many fixes from Paillier stock, and at most half.",
)
@plot_option
@with_map_options
@with_read_options
@json_option
@remote_options
def command(
    survey: Path | None,
    scans: Path | None,
    survey_coordinates: Path | None,
    scan_coordinates: Path | None,
    read_options: ReadOptions,
    as_json: bool,
    url: str | None,
    key: str | None,
    tenant: str | None,
    **options: Any,
) -> None:
    """Import a survey, and locate scans in it privately."""
    if survey and scans:
        surveyed = read_scans(survey, survey_coordinates, read_options)
        require_places(surveyed, "--survey-coordinates")
        tests = read_scans(scans, scan_coordinates, read_options)
        require_match(tests, surveyed.names)
        require_same_width(surveyed, tests)
    elif survey or scans or survey_coordinates or scan_coordinates:
        raise InputError("give both --survey and --scans, or neither for a generated venue")
    else:
        surveyed, tests = sample.generate()
    with open_stage(url, key, tenant) as stage:
        result = _play(stage, surveyed, tests, quiet=as_json, **options)
    if as_json:
        print_json(result)


def play_sample(stage: Stage, plot: Path | None, *, quiet: bool) -> dict[str, object]:
    return _play(stage, *sample.generate(), MapOptions(), None, _STOCKED, plot, quiet=quiet)


def _play(
    stage: Stage,
    survey: Scans,
    tests: Scans,
    map_options: MapOptions,
    limit: int | None,
    stocked: int,
    plot: Path | None,
    *,
    quiet: bool,
) -> dict[str, object]:
    imported, name = import_survey(survey, map_options), stage.fresh_name()
    for line in imported.lines:
        say(line, aside=True)
    document, radio_map = imported.mapped.document, imported.mapped.compiled
    stage.api.call("PUT", f"/venues/{name}", content=imported.map_json())
    stage.cleanup.callback(stage.api.call, "DELETE", f"/venues/{name}")
    count = len(tests.readings[:limit])
    quotas = dict.fromkeys(["fixes_per_device", "fixes_per_venue"], 2 * count)
    stage.api.call("PUT", f"/venues/{name}/quotas", json=quotas)

    plain = [accuracy.locate_plain(radio_map, tests, index) for index in range(count)]
    usable = [index for index, place in enumerate(plain) if place]
    direct = len(usable) - min(stocked, len(usable) // 2) if radio_map.allows_direct else 0
    walked = walk(stage.device(), name, tests, count, set(usable[direct:]))
    for index, (fix, place) in enumerate(zip(walked.fixes, plain, strict=True)):
        if (fix and (fix.x, fix.y)) != (place and place[:2]):
            raise click.ClickException(f"scan {index}'s private fix differs from the plain one")

    truths = tests.places[:count]
    places = [_place(fix) if fix else None for fix in walked.fixes]
    error = accuracy.measure(truths, places, document.units) if truths else None
    if not quiet:
        _report(walked, error)
    if plot:
        draw(plot, document, truths, places)
        say(f"Saved the plot as {plot}.", aside=quiet)
    return {
        "fixes": [fix and asdict(fix) for fix in walked.fixes],
        **(asdict(error) if error else {}),
        **{kind: tally.per_fix() for kind, tally in walked.tallies.items()},
    }


def _report(walked: Walk, error: accuracy.Accuracy | None) -> None:
    each = {
        label: walked.tallies[kind].per_fix()
        for kind, label in _KINDS.items()
        if kind in walked.tallies
    }
    rows = (
        (
            label,
            one["fixes"],
            f"{1000 * one['seconds']:,.1f} ms",
            size(one["bytes"]),
            f"{one['round_trips']:.3g}",
        )
        for label, one in each.items()
    )
    print_table(["", "Fixes", "Time each", "Bytes each", "Round trips"], rows)
    refused = walked.fixes.count(None)
    say(f"All {len(walked.fixes) - refused:,} private fixes equal those computed in the clear.")
    if refused:
        say(f"{refused:,} scans were refused, as they hear nothing on the map.")
    if error:
        say(f"Distance from the truth: {error}.")


def _place(fix: veilway.Fix) -> Place:
    floor, building = (None if label is None else str(label) for label in (fix.floor, fix.building))
    return Place(fix.x, fix.y, floor, building)
