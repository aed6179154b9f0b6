"""`veilway venue floors`, and the options that it shares with `venue import`."""

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click
from veilway_files import InputError
from veilway_platform.locate.documents import Bounds, Site
from veilway_platform.locate.site.control_points import ROLES, TableFormat
from veilway_platform.locate.site.revising import Part, SiteOptions, ZoneCoordinates, revise
from veilway_platform.locate.site.summary import bounds_in_words

from veilway_cli.api import Api, Command, with_api
from veilway_cli.locate.kept import fetch_map
from veilway_cli.locate.options import FILE
from veilway_cli.names import name_argument
from veilway_cli.tables import table_options
from veilway_cli.terminal import json_option, print_json, print_table, say, warn

_HEADINGS = ("Floor", "Reference points", "Control points", "Residual", "Zones", "Plan", "Bounds")


def _split(text: str) -> tuple[str | None, str]:
    """`[FLOOR=]VALUE`, where only the label may hold an equals sign."""
    label, equals, value = text.rpartition("=")
    return label if equals else None, value


def _file(text: str) -> tuple[str | None, Path]:
    """A path may hold an equals sign too, so the first split that names a file wins."""
    splits: list[tuple[str | None, str]] = [(None, text)]
    # A shell leaves the tilde in FLOOR=~/FILE as it is.
    splits += [
        (text[:index], os.path.expanduser(text[index + 1 :]))  # noqa: PTH111
        for index, character in enumerate(text)
        if character == "="
    ]
    label, path = next((split for split in splits if os.path.lexists(split[1])), splits[-1])
    return label, Path(os.fsdecode(FILE.convert(path, None, None)))


def _bounds(text: str) -> tuple[str | None, Bounds]:
    label, value = _split(text)
    try:
        left, bottom, right, top = map(float, value.split(","))
        bounds = Bounds(left=left, bottom=bottom, right=right, top=top)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not four numbers, as in 0,0,120.5,80") from None
    if left == right or bottom == top:
        raise click.BadParameter(f"{value!r} has no area: the order is LEFT,BOTTOM,RIGHT,TOP")
    return label, bounds


def _choice(choices: tuple[str, ...], text: str) -> tuple[str | None, str]:
    label, value = _split(text)
    return label, click.Choice(choices, case_sensitive=False).convert(value, None, None)


def _column(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if role.lower() not in ROLES or not name:
        raise click.BadParameter(f"{text!r} is not ROLE=NAME, with a role of {', '.join(ROLES)}")
    return role.lower(), name


def _floor_option(
    flag: str, field: str, parse: Callable[[str], object], value: str, meaning: str
) -> Callable[[Command], Command]:
    return click.option(
        flag,
        field,
        multiple=True,
        metavar=f"[FLOOR=]{value}",
        callback=lambda _context, _parameter, given: tuple(map(parse, given)),
        help=meaning,
    )


_OPTIONS = (
    click.option(
        "--control-points",
        type=FILE,
        help="A table of floor, x, y, longitude and latitude, which ties floors to the Earth.",
    ),
    click.option(
        "--control-point-column",
        "control_point_columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=lambda _context, _parameter, given: tuple(map(_column, given)),
        help=f"Names the control points' column of {', '.join(ROLES)}.",
    ),
    _floor_option("--zones", "zones", _file, "FILE", "GeoJSON, which replaces the floor's zones."),
    _floor_option(
        "--zone-coordinates",
        "zone_coordinates",
        functools.partial(_choice, get_args(ZoneCoordinates)),
        "KIND",
        "degrees, or survey for its x and y.  [default: told by the zones' size]",
    ),
    _floor_option("--plan", "plans", _file, "FILE", "A PNG or JPEG of the floor."),
    _floor_option(
        "--plan-bounds",
        "plan_bounds",
        _bounds,
        "LEFT,BOTTOM,RIGHT,TOP",
        "The plan's edges in the survey's frame.  [default: the box of the control points]",
    ),
    _floor_option(
        "--remove",
        "removals",
        functools.partial(_choice, get_args(Part)),
        "PART",
        "Drop control-points, zones, plan or all, from one floor or from every floor.",
    ),
)


def with_site_options(command: Command) -> Command:
    """Adds the options for a site's files, and passes them as `site_options`."""

    @functools.wraps(command)
    def run(*arguments: Any, **given: Any) -> None:
        names = vars(SiteOptions()).keys() - {"table_format", "placed_points"}
        site_options = SiteOptions(**{name: given.pop(name) for name in names})
        command(*arguments, site_options=site_options, **given)

    decorated: Command = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def fetch_site(api: Api, name: str) -> Site:
    """Empty for an unknown venue, and on a platform of release 1."""
    stored = api.find(f"/venues/{name}/site")
    return Site() if stored is None else Site.model_validate_json(stored.content)


def store_site(api: Api, name: str, site: Site) -> None:
    """The venue must exist."""
    try:
        api.call("PUT", f"/venues/{name}/site", content=site.model_dump_json())
    except InputError:
        if api.find(f"/venues/{name}") and not api.find(f"/venues/{name}/site"):
            raise InputError(
                f"{api.url} is too old to keep control points, zones or plans: upgrade it"
            ) from None
        raise


@click.command()
@name_argument
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@with_site_options
@table_options
@json_option
@with_api()
def floors(
    api: Api, name: str, dry_run: bool, site_options: SiteOptions, as_json: bool, **form: str | None
) -> None:
    """List venue NAME's floors, or change their control points, zones and plans.

    What is not named stays as it is. The map does not change, so devices keep their stock.
    FLOOR is a floor as the survey names it, or BUILDING/FLOOR.
    """
    radio_map = fetch_map(api, name, with_tiles=False)
    site = fetch_site(api, name)
    revision = revise(site, replace(site_options, table_format=TableFormat(**form)), radio_map)
    if site_options:
        outcome = "Stored nothing." if dry_run else "Nothing changed."
        if not dry_run and revision.site != site:
            store_site(api, name, revision.site)
            outcome = f"Stored the floors of {name}. Devices keep their stock."
        for line in [*revision.lines, outcome]:
            say(line, aside=as_json)
    elif not as_json:
        print_table(_HEADINGS, map(_row, revision.figures["floors"]))
    for warning in revision.warnings:
        warn(warning)
    if as_json:
        print_json({"units": radio_map.units, **revision.figures})


def _row(floor: dict[str, Any]) -> list[object]:
    plan, residual = floor["plan"], floor["residual_m"]
    return [
        "/".join(filter(None, (floor["building"], floor["floor"]))),
        floor["reference_points"],
        floor["control_points"],
        None if residual is None else f"{residual:.2f} m",
        floor["zones"],
        plan and f"{plan['width']} × {plan['height']}",
        plan and bounds_in_words(Bounds(**plan["bounds"])),
    ]
