"""`veilway demo locate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import veilway
from veilway_core import locate
from veilway_files import InputError
from veilway_files.wording import size
from veilway_platform.locate.documents import Protocol
from veilway_platform.locate.surveys import accuracy, sample
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import Import, MapOptions, import_survey
from veilway_platform.locate.surveys.reading import (
    read_scans,
    require_match,
    require_places,
    require_same_width,
)
from veilway_platform.locate.surveys.recipes import Recipe
from veilway_platform.locate.surveys.scans import Scans

from veilway_cli.api import remote_options
from veilway_cli.locate.kept import store_survey
from veilway_cli.locate.options import FILE, with_map_options, with_read_options
from veilway_cli.locate.plot import draw, draw_walk
from veilway_cli.locate.walk import Phone
from veilway_cli.plots import plot_option
from veilway_cli.stage import Stage, open_stage
from veilway_cli.terminal import advance, json_option, print_json, print_table, progress_bar, say

_STOCKED = 3
_DIRECT_BESIDE_TILES = 3
_KINDS = {
    "tiled": "Tiled",
    "first_tiled": "Tiled, with the layout and a link",
    "direct": "Exact, with no stock",
    "stocked": "Exact, from Paillier stock",
    "preparation": "Stocking, ahead",
}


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
    """Import a survey, and locate scans in it privately.

    Every scan gets a tiled fix, and a few an exact one beside it. With --exact, all get that alone.
    The generated venue's scans are a walk, which is also tracked.
    """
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
        result = _play(stage, surveyed, tests, is_walk=not survey, quiet=as_json, **options)
    if as_json:
        print_json(result)


def play_sample(stage: Stage, plot: Path | None, *, quiet: bool) -> dict[str, object]:
    survey, walk = sample.generate()
    return _play(stage, survey, walk, MapOptions(), None, _STOCKED, plot, is_walk=True, quiet=quiet)


def _play(
    stage: Stage,
    survey: Scans,
    tests: Scans,
    map_options: MapOptions,
    limit: int | None,
    stocked: int,
    plot: Path | None,
    *,
    is_walk: bool,
    quiet: bool,
) -> dict[str, object]:
    with progress_bar(is_fleeting=True) as bar:
        importing = advance(bar, bar.add_task("Importing", total=None), "Trying tiles")
        imported = import_survey(survey, Recipe().map_options(map_options), importing)
    for line in imported.report.lines + tests.remarks():
        say(line, aside=True)
    document, phone = imported.mapped.document, Phone(stage.device(), tests)
    signals = accuracy.listen(imported.mapped.compiled, tests, limit)
    plain = accuracy.locate_plain(imported.mapped.compiled, signals)
    tracked: list[veilway.Fix] = []
    if map_options.exact:
        fixes = _play_exact(stage, imported, phone, plain, stocked, direct_limit=None)
    else:
        name = _store(stage, imported, "tiled", len(plain))
        fixes = _play_tiled(name, imported, phone, signals)
        if is_walk:
            tracked = phone.track(name, len(plain), sample.SECONDS_APART)
        _play_exact(stage, imported, phone, plain, stocked, _DIRECT_BESIDE_TILES)

    truths = tests.places[: len(plain)]
    places = [_place(fix) if fix else None for fix in fixes]
    error = accuracy.measure(truths, places, document.units) if truths else None
    if not quiet:
        _report(phone, fixes.count(None))
        if error and not map_options.exact:
            say(f"Distance from the truth, tiled: {error}.")
        if error:
            exact = accuracy.measure(truths, plain, document.units)
            how = "" if map_options.exact else " (computed in the clear)"
            say(f"Distance from the truth, exact{how}: {exact}.")
        if tracked:
            steadied = accuracy.measure(truths, [*map(_place, tracked)], document.units)
            say(f"Distance from the truth, tracked: {steadied}.")
    if plot:
        if tracked:
            draw_walk(plot, truths, places, tracked)
        else:
            draw(plot, document, truths, places)
        say(f"Saved the plot as {plot}.", aside=quiet)
    return {
        "fixes": [fix and asdict(fix) for fix in fixes],
        **(asdict(error) if error else {}),
        **{kind: tally.per_fix() for kind, tally in phone.tallies.items()},
    }


def _play_tiled(
    name: str, imported: Import, phone: Phone, signals: locate.Signals
) -> list[veilway.Fix | None]:
    tiled_map = imported.tiling.compiled
    plain = accuracy.locate_plain(tiled_map, signals)
    fixes = phone.walk_tiled(name, range(len(plain)))
    for index, fix in fixes.items():
        if not (tiled_map.can_give(signals, index, fix.neighbours) if fix else not plain[index]):
            raise click.ClickException(f"scan {index}'s tiled fix is not one that its noise allows")
    return list(fixes.values())


def _play_exact(
    stage: Stage,
    imported: Import,
    phone: Phone,
    plain: list[Place | None],
    stocked: int,
    direct_limit: int | None,
) -> list[veilway.Fix | None]:
    """With no limit, it locates every scan."""
    usable = [index for index, place in enumerate(plain) if place]
    allows_direct = imported.mapped.compiled.allows_direct
    direct = len(usable) - min(stocked, len(usable) // 2) if allows_direct else 0
    indices, from_stock = list(range(len(plain))), usable[direct:]
    if direct_limit is not None:
        from_stock = from_stock[:stocked]
        indices = usable[: min(direct, direct_limit)] + from_stock
    name = _store(stage, imported, "exact", len(plain))
    fixes = phone.walk_exact(name, indices, set(from_stock))
    for index, fix in fixes.items():
        if (fix and (fix.x, fix.y)) != ((place := plain[index]) and place[:2]):
            raise click.ClickException(f"scan {index}'s private fix differs from the plain one")
    return list(fixes.values())


def _store(stage: Stage, imported: Import, protocol: Protocol, scans: int) -> str:
    """Returns the name of a new venue, whose quotas have room for the scans."""
    name = stage.fresh_name()
    venue = stage.api.call("PUT", f"/venues/{name}", content=imported.map_json(protocol)).json()
    stage.cleanup.callback(stage.api.call, "DELETE", f"/venues/{name}")
    store_survey(stage.api, venue, imported, Recipe(), None)
    quotas = dict.fromkeys(["fixes_per_device", "fixes_per_venue"], 3 * scans)
    stage.api.call("PUT", f"/venues/{name}/quotas", json=quotas)
    return name


def _report(phone: Phone, refused: int) -> None:
    each = {
        label: phone.tallies[kind].per_fix()
        for kind, label in _KINDS.items()
        if kind in phone.tallies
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
    noise = ", and tiled ones do to within their noise" if "tiled" in phone.tallies else ""
    say(f"All exact fixes equal those computed in the clear{noise}.")
    if refused:
        say(f"{refused:,} scans were refused, as they hear nothing on the map.")


def _place(fix: veilway.Fix) -> Place:
    floor, building = (None if label is None else str(label) for label in (fix.floor, fix.building))
    return Place(fix.x, fix.y, floor, building)
