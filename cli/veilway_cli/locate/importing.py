"""`veilway venue import`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import click
from veilway_files import InputError
from veilway_platform.locate.documents import KeptSurvey, Protocol, RadioMap
from veilway_platform.locate.site.control_points import TableFormat
from veilway_platform.locate.site.labels import listed
from veilway_platform.locate.site.revising import SiteOptions, revise
from veilway_platform.locate.surveys.changes import compare
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import Import, MapOptions, import_survey
from veilway_platform.locate.surveys.joining import MAX_FILES, join
from veilway_platform.locate.surveys.packing import pack, unpack
from veilway_platform.locate.surveys.reading import read_scans, require_places
from veilway_platform.locate.surveys.recipes import Recipe
from veilway_platform.locate.surveys.replacing import replace_floors
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.spellings import merge_bssids

from veilway_cli.api import Api, with_api
from veilway_cli.locate.floors import fetch_site, store_site, with_site_options
from veilway_cli.locate.kept import fetch_map, fetch_survey, protocol_of, recipe_of, store_survey
from veilway_cli.locate.options import FILE, forget_option, with_map_options, with_read_options
from veilway_cli.names import name_argument
from veilway_cli.terminal import advance, json_option, print_json, progress_bar, say, warn


@click.command("import")
@name_argument
@click.argument("survey", type=FILE, nargs=-1, required=True)
@click.option(
    "--coordinates",
    type=FILE,
    multiple=True,
    help="A row of x, y, floor and building for each scan. Give one for each SURVEY.",
)
@click.option(
    "--floor",
    "floors",
    metavar="FLOOR",
    multiple=True,
    help="Replace or add only this floor, and keep the others.",
)
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@forget_option
@with_map_options
@with_read_options
@with_site_options
@json_option
@with_api()
def import_venue(
    api: Api,
    name: str,
    survey: tuple[Path, ...],
    coordinates: tuple[Path, ...],
    floors: tuple[str, ...],
    dry_run: bool,
    forget: bool,
    map_options: MapOptions,
    read_options: ReadOptions,
    site_options: SiteOptions,
    as_json: bool,
) -> None:
    """Create or replace venue NAME from the files of a Wi-Fi or beacon SURVEY, plain or gzipped.

    The venue remembers the options, for the next import and for `evaluate`.
    """
    known = api.find(f"/venues/{name}")
    was = protocol_of(known.json()) if known else None
    old_map = fetch_map(api, name, with_tiles=False) if known else None
    kept = fetch_survey(api, name, with_scans=bool(floors)) if known else None
    recipe = recipe_of(kept) if known and not forget else Recipe()
    if remembered := recipe.in_words(read_options, map_options):
        say(remembered, aside=as_json)
    shaping = recipe.map_options(map_options)
    if shaping.exact is None:
        shaping = replace(shaping, exact=was == "exact")

    with progress_bar(is_fleeting=True) as bar:
        task = bar.add_task("Reading", total=None)
        scans = join(_read(survey, coordinates, recipe.read_options(read_options)), shaping.units)
        next_recipe = recipe.updated(map_options, read_options, scans)
        if floors:
            scans = _with_other_floors(name, scans, floors, old_map, kept)
            if recipe.grid == "auto" and not (map_options.grid or forget):
                shaping = replace(shaping, grid=recipe.chosen_grid or "none")
        if recipe.merge_bssids:
            merge_bssids(scans)
        result = import_survey(scans, shaping, advance(bar, task, "Trying tiles"))
    next_recipe.chosen_grid = result.grid

    report = result.report
    if old_map:
        _add_changes(result, name, old_map, dry_run=dry_run)
    site = fetch_site(api, name)
    form = TableFormat(read_options.decimal_mark, read_options.encoding, read_options.separator)
    revision = revise(site, replace(site_options, table_format=form), result.mapped.document)
    report.lines += revision.lines if site_options else []
    report.warnings += revision.warnings

    stored, outcome = None, "Stored nothing."
    if not dry_run:
        protocol: Protocol = "exact" if shaping.exact else "tiled"
        stored = api.call("PUT", f"/venues/{name}", content=result.map_json(protocol, was)).json()
        report.warnings += store_survey(api, stored, result, next_recipe, pack(scans))
        if revision.site != site:
            store_site(api, name, revision.site)
        other = "--tiled" if shaping.exact else "--exact"
        outcome = f"Stored {name}, for {protocol} fixes: {other} changes that."
        if known and known.json()["version"] == stored["version"]:
            outcome += " The map is the same, so devices keep their stock."
        elif known:
            outcome += f" `veilway venue rollback {name}` brings the last map back."
    for line in [*report.lines, outcome]:
        say(line, aside=as_json)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        print_json({"venue": stored, "changes": None, **report.figures, **revision.figures})


def _read(
    paths: tuple[Path, ...], coordinates: tuple[Path, ...], options: ReadOptions
) -> Iterator[Scans]:
    if len(paths) > MAX_FILES:
        raise InputError(f"a survey may have at most {MAX_FILES:,} files")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("one of the survey's files is given twice")
    if len(paths) == 1:
        coordinates = coordinates[-1:]
    if coordinates and len(coordinates) != len(paths):
        raise InputError(f"give --coordinates once for each of the {len(paths)} files, in order")
    for path, places in zip_longest(paths, coordinates):
        scans = read_scans(path, places, options)
        require_places(scans, "--coordinates")
        yield scans


def _with_other_floors(
    name: str,
    scans: Scans,
    floors: tuple[str, ...],
    old_map: RadioMap | None,
    kept: KeptSurvey | None,
) -> Scans:
    if old_map is None:
        raise InputError(f"there is no venue {name} yet, so import it without --floor")
    if kept is None or kept.scans is None:
        raise InputError(
            f"{name} has no kept survey to take the other floors from: "
            "import all its floors together once, without --floor"
        )
    return replace_floors(unpack(kept.scans, name), scans, floors, old_map.units)


def _add_changes(result: Import, name: str, old_map: RadioMap, *, dry_run: bool) -> None:
    changes, report = compare(old_map, result.mapped.document), result.report
    report.lines += changes.lines
    report.figures["changes"] = changes.figures
    if lost := changes.lost_floors:
        what = f"floor {listed(lost)}" if len(lost) == 1 else f"floors {listed(lost)}"
        remedy = "" if dry_run else f"run `veilway venue rollback {name}`, and then "
        report.warnings.append(
            f"this survey has no scans on {what}, so {name} {'would lose' if dry_run else 'lost'} "
            f"{'it' if len(lost) == 1 else 'them'}. To replace some floors and keep the others, "
            f"{remedy}import with --floor"
        )
