"""`veilway venue export`."""

import shlex
from pathlib import Path

import click
from veilway_files import InputError
from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.site.exporting import export_site
from veilway_platform.locate.surveys.packing import unpack
from veilway_platform.locate.surveys.recipes import Recipe, recipe_of
from veilway_platform.locate.surveys.writing import write_identifiers, write_survey

from veilway_cli.api import Api, with_api
from veilway_cli.locate.floors import fetch_site
from veilway_cli.locate.kept import fetch_map, fetch_survey
from veilway_cli.names import name_argument
from veilway_cli.terminal import json_option, print_json, say, warn


@click.command()
@name_argument
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@json_option
@with_api()
def export(api: Api, name: str, folder: Path | None, as_json: bool) -> None:
    """Write venue NAME's survey, map, options, control points, zones and plans to FOLDER.

    FOLDER must be new or empty, and is NAME by default. This prints the command that imports it.
    """
    folder = folder or Path(name)
    radio_map = fetch_map(api, name, with_tiles=True)
    kept, site = fetch_survey(api, name, with_scans=True), fetch_site(api, name)
    scans = unpack(kept.scans, name) if kept and kept.scans else None
    recipe = recipe_of(kept)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty: name a new folder")
        (folder / "map.json").write_text(radio_map.model_dump_json(), encoding="utf-8")
        if kept:
            (folder / "options.json").write_text(recipe.model_dump_json(indent=2), encoding="utf-8")
        if recipe.identifiers:
            write_identifiers(recipe.identifiers, folder / "access-points.csv")
        survey = folder.absolute() / "survey.csv.gz"
        if scans:
            write_survey(scans, survey)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from error

    of_site = export_site(site, folder.absolute(), radio_map)
    if scans:
        words = ["import", name, str(survey), "--forget", *_arguments(recipe, radio_map), *of_site]
    else:
        warn(f"{name} has no kept survey, so only `PUT /v1/venues/{name}` can bring map.json back")
        words = ["floors", name, *of_site] if of_site else []
    command = ["veilway", "venue", *words] if words else []
    files = sorted(path.name for path in folder.iterdir())
    if as_json:
        print_json({"folder": str(folder), "files": files, "command": command})
        return
    say(f"Wrote {', '.join(files)} to {folder}.")
    if command:
        say("This brings them back:")
        say(shlex.join(command))


def _arguments(recipe: Recipe, radio_map: RadioMap) -> list[str]:
    """Those that make the same map again."""
    most = recipe.max_access_points
    return [
        *("--neighbours", str(radio_map.neighbours)),
        *(("--max-access-points", str(most)) if most else ()),
        *("--grid", str(recipe.chosen_grid or "none")),
        *("--units", radio_map.units),
        "--tiled" if radio_map.tiles else "--exact",
    ]
