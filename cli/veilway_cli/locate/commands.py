"""`veilway venue`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import click
from veilway_platform.locate.surveys import evaluating
from veilway_platform.locate.surveys.changes import compare
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.reading import read_scans, require_match, require_places
from veilway_platform.locate.surveys.recipes import Recipe, recipe_of

from veilway_cli.api import Api, with_api
from veilway_cli.locate.error_plot import draw_errors
from veilway_cli.locate.export import export
from veilway_cli.locate.floors import fetch_site, floors
from veilway_cli.locate.importing import import_venue
from veilway_cli.locate.kept import fetch_map, fetch_survey, protocol_of
from veilway_cli.locate.options import FILE, forget_option, with_read_options
from veilway_cli.names import name_argument
from veilway_cli.plots import plot_option
from veilway_cli.terminal import json_option, print_json, print_table, say

_DEFAULT = "default"
_LISTED = {
    "name": "Venue",
    "reference_points": "Reference points",
    "access_points": "Access points",
    "neighbours": "k",
    "protocol": "Protocol",
    "units": "Units",
    "fixes_per_device": "Daily per device",
    "fixes_per_venue": "Daily in all",
    "updated_at": "Updated",
}


@click.group(commands=[import_venue, floors, export])
def venue() -> None:
    """Manage venues and their radio maps."""


@venue.command("list")
@json_option
@with_api()
def list_venues(api: Api, as_json: bool) -> None:
    """List the venues."""
    venues = [one | {"protocol": protocol_of(one)} for one in api.call("GET", "/venues").json()]
    if as_json:
        print_json(venues)
    else:
        print_table(list(_LISTED.values()), ([one[name] for name in _LISTED] for one in venues))


@venue.command()
@name_argument
@click.argument("scans", type=FILE)
@click.option("--coordinates", type=FILE, help="A row of x, y, floor and building for each scan.")
@plot_option
@forget_option
@with_read_options
@json_option
@with_api()
def evaluate(
    api: Api,
    name: str,
    scans: Path,
    coordinates: Path | None,
    plot: Path | None,
    forget: bool,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Measure venue NAME's error on SCANS from known positions.

    This runs in the clear, so it is quick, and gives the same fixes as the exact protocol.
    For a tiled venue it uses the tiles, and simulates their noise.
    --plot shows the error over each floor's plan.
    """
    document = fetch_map(api, name, with_tiles=True)
    kept = fetch_survey(api, name, with_scans=False)
    recipe = Recipe() if forget else recipe_of(kept)
    if remembered := recipe.in_words(read_options, None):
        say(remembered, aside=as_json)
    tests = read_scans(scans, coordinates, recipe.read_options(read_options))
    require_places(tests, "--coordinates")
    require_match(tests, document.access_points)
    for line in tests.remarks():
        say(line, aside=as_json)
    result = evaluating.evaluate(document, kept.radius if kept else None, tests)
    error, expected = result.accuracy, kept.expected_error_m if kept else None
    if as_json:
        radii = {"mean_radius_m": result.mean_radius_m, "radius_coverage": result.radius_coverage}
        dropped = {"dropped_rows": tests.dropped_rows}
        print_json({**asdict(error), "expected_error_m": expected, **radii, **dropped})
    else:
        say(f"Error over {error.scans - error.refused:,} scans: {error}.")
        if error.refused:
            say(f"{error.refused:,} more scans hear nothing on the map.")
        if expected is not None:
            say(f"Import expected {expected:.2f} m.")
        if result.radius_coverage is not None:
            say(
                f"A fix's radius is {result.mean_radius_m:.1f} m on average, "
                f"and holds the truth {result.radius_coverage:.0%} of the time."
            )
    if plot:
        left_out = draw_errors(plot, document, fetch_site(api, name), tests.places, result.fixes)
        but = f", without the {left_out:,} floors that have the least error" if left_out else ""
        say(f"Saved the plot as {plot}{but}.", aside=as_json)


@venue.command()
@name_argument
@json_option
@with_api()
def rollback(api: Api, name: str, as_json: bool) -> None:
    """Give venue NAME the map before its last change, with that map's survey and options.

    Control points, zones and plans stay as they are. A second rollback undoes the first.
    """
    before = fetch_map(api, name, with_tiles=False)
    stored = api.call("POST", f"/venues/{name}/rollback").json()
    changes = compare(before, fetch_map(api, name, with_tiles=False))
    for line in [
        *changes.lines,
        f"{name} has its earlier map again. A second rollback undoes that.",
    ]:
        say(line, aside=as_json)
    if as_json:
        print_json({"venue": stored, "changes": changes.figures})


def _read_quota(context: click.Context, option: click.Parameter, text: str | None) -> object:
    if text in (None, _DEFAULT):
        return text
    return click.IntRange(0, 10**9)(text, option, context)


_quota_option = partial(click.option, callback=_read_quota, metavar=f"FIXES|{_DEFAULT}")


@venue.command()
@name_argument
@_quota_option("--per-device", "fixes_per_device", help="Fixes a day for each device.")
@_quota_option("--per-venue", "fixes_per_venue", help="Fixes a day for all together.")
@with_api()
def quota(api: Api, name: str, **options: int | str | None) -> None:
    """Show venue NAME's daily quotas, and change those that are named.

    The word `default` returns one to the platform's setting.
    """
    changes = {
        which: None if value == _DEFAULT else value
        for which, value in options.items()
        if value is not None
    }
    stored, path = api.call("GET", f"/venues/{name}").json(), f"/venues/{name}/quotas"
    if changes and "own_quotas" in stored:
        stored = api.call("PATCH", path, json=changes).json()
    elif changes:  # An older platform sets both at once.
        both = {which: stored[which] for which in options} | changes
        stored = api.call("PUT", path, json=both).json()

    def amount(which: str) -> str:
        is_default = stored.get("own_quotas", stored)[which] is None
        return f"{stored[which]:,}{' (the default)' if is_default else ''}"

    say(
        f"{name} allows {amount('fixes_per_device')} fixes a day per device, "
        f"and {amount('fixes_per_venue')} in all."
    )


@venue.command()
@name_argument
@with_api()
def delete(api: Api, name: str) -> None:
    """Delete venue NAME and its map."""
    api.call("DELETE", f"/venues/{name}")
    say(f"Deleted {name}.")
