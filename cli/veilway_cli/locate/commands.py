"""`veilway venue`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
from veilway_platform.locate.documents import Protocol, Quotas, RadioMap
from veilway_platform.locate.surveys import accuracy
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import MapOptions, import_survey
from veilway_platform.locate.surveys.reading import read_scans, require_match, require_places

from veilway_cli.api import Api, with_api
from veilway_cli.locate.options import FILE, with_map_options, with_read_options
from veilway_cli.names import name_argument
from veilway_cli.terminal import (
    advance,
    json_option,
    print_json,
    print_table,
    progress_bar,
    say,
    warn,
)

_coordinates_option = click.option(
    "--coordinates", type=FILE, help="A row of x, y, floor and building for each scan."
)
_QUOTA = click.IntRange(0, 10**9)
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


def _protocol(listed: dict[str, Any]) -> Protocol:
    """A platform of release 1 names none."""
    return "tiled" if listed.get("protocol") == "tiled" else "exact"


@click.group()
def venue() -> None:
    """Manage venues and their radio maps."""


@venue.command("import")
@name_argument
@click.argument("survey", type=FILE)
@_coordinates_option
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@with_map_options
@with_read_options
@json_option
@with_api()
def import_venue(
    api: Api,
    name: str,
    survey: Path,
    coordinates: Path | None,
    dry_run: bool,
    map_options: MapOptions,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Create or replace venue NAME from a Wi-Fi or beacon SURVEY, plain or gzipped."""
    known = [] if dry_run else api.call("GET", "/venues").json()
    was = {one["name"]: _protocol(one) for one in known}.get(name)
    if map_options.exact is None:
        map_options = replace(map_options, exact=was == "exact")
    with progress_bar(is_fleeting=True) as bar:
        task = bar.add_task("Reading", total=None)
        scans = read_scans(survey, coordinates, read_options)
        require_places(scans, "--coordinates")
        result = import_survey(scans, map_options, advance(bar, task, "Trying tiles"))
    stored, outcome = None, "Stored nothing."
    if not dry_run:
        protocol: Protocol = "exact" if map_options.exact else "tiled"
        stored = api.call("PUT", f"/venues/{name}", content=result.map_json(protocol, was)).json()
        other = "--tiled" if map_options.exact else "--exact"
        outcome = f"Stored {name}, for {protocol} fixes: {other} changes that."
    for line in [*result.report.lines, outcome]:
        say(line, aside=as_json)
    for warning in result.report.warnings:
        warn(warning)
    if as_json:
        print_json({"venue": stored, **result.report.figures})


@venue.command("list")
@json_option
@with_api()
def list_venues(api: Api, as_json: bool) -> None:
    """List the venues."""
    venues = [one | {"protocol": _protocol(one)} for one in api.call("GET", "/venues").json()]
    if as_json:
        print_json(venues)
    else:
        print_table(list(_LISTED.values()), ([one[name] for name in _LISTED] for one in venues))


@venue.command()
@name_argument
@click.argument("scans", type=FILE)
@_coordinates_option
@with_read_options
@json_option
@with_api()
def evaluate(
    api: Api,
    name: str,
    scans: Path,
    coordinates: Path | None,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Measure venue NAME's error on SCANS from known positions.

    This runs in the clear, so it is quick, and gives the same fixes as the exact protocol.
    For a tiled venue it uses the tiles, and simulates their noise.
    """
    stored = api.call("GET", f"/venues/{name}/map", params={"tiles": True})
    document = RadioMap.model_validate_json(stored.content)
    tests = read_scans(scans, coordinates, read_options)
    require_places(tests, "--coordinates")
    require_match(tests, document.access_points)
    result = accuracy.evaluate(document, tests)
    if as_json:
        print_json(asdict(result))
        return
    say(f"Error over {result.scans - result.refused:,} scans: {result}.")
    if result.refused:
        say(f"{result.refused:,} more scans hear nothing on the map.")


@venue.command()
@name_argument
@click.option("--per-device", "fixes_per_device", type=_QUOTA, help="Fixes a day for each device.")
@click.option("--per-venue", "fixes_per_venue", type=_QUOTA, help="Fixes a day for all together.")
@with_api()
def quota(api: Api, name: str, **quotas: int | None) -> None:
    """Set venue NAME's daily quotas. One that is left out returns to the platform's default."""
    stored = api.call("PUT", f"/venues/{name}/quotas", json=Quotas(**quotas).model_dump()).json()
    say(
        f"{name} allows {stored['fixes_per_device']:,} fixes a day per device, "
        f"and {stored['fixes_per_venue']:,} in all."
    )


@venue.command()
@name_argument
@with_api()
def delete(api: Api, name: str) -> None:
    """Delete venue NAME and its map."""
    api.call("DELETE", f"/venues/{name}")
    say(f"Deleted {name}.")
