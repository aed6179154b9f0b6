"""`veilway venue import`."""

from typing import Any

import click
from veilway_platform.locate.surveys.drafting import (
    ImportOptions,
    OldVenue,
    draft_import,
    remembered_in_words,
)
from veilway_platform.locate.surveys.packing import pack

from veilway_cli.api import Api, with_api
from veilway_cli.locate.floors import fetch_site, store_site, with_site_options
from veilway_cli.locate.kept import fetch_map, fetch_survey, protocol_of, store_survey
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
def import_venue(api: Api, name: str, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Create or replace venue NAME from the files of a Wi-Fi or beacon SURVEY, plain or gzipped.

    The venue remembers the options, for the next import and for `evaluate`.
    """
    options, known = ImportOptions(**given), api.find(f"/venues/{name}")
    old = None
    if known:
        old = OldVenue(
            protocol_of(known.json()),
            fetch_map(api, name, with_tiles=False),
            fetch_survey(api, name, with_scans=bool(options.floors)),
            lambda: fetch_site(api, name),
        )
    if remembered := remembered_in_words(options, old):
        say(remembered, aside=as_json)
    with progress_bar(is_fleeting=True) as bar:
        progress = advance(bar, bar.add_task("Reading", total=None), "Trying tiles")
        drafted = draft_import(name, options, old, progress, dry_run=dry_run)

    imported, protocol, report = drafted.imported, drafted.protocol, drafted.imported.report
    stored, outcome = None, "Stored nothing."
    if not dry_run:
        map_json = imported.map_json(protocol, old.protocol if old else None)
        stored = api.call("PUT", f"/venues/{name}", content=map_json).json()
        report.warnings += store_survey(api, stored, imported, drafted.recipe, pack(drafted.scans))
        if drafted.site:
            store_site(api, name, drafted.site)
        other = "--tiled" if protocol == "exact" else "--exact"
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
        print_json({"venue": stored, **report.figures})
