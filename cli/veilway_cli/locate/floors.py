"""`veilway venue floors`, and the options that it shares with `venue import`."""

import functools
import os
from pathlib import Path
from typing import Any, get_args

import click
from veilway_files import InputError
from veilway_platform.locate.documents import Bounds, RadioMap, Site
from veilway_platform.locate.site.revising import Part, SiteOptions, ZoneCoordinates, revise
from veilway_platform.locate.site.summary import bounds_in_words

from veilway_cli.api import Api, Command, with_api
from veilway_cli.locate.options import FILE
from veilway_cli.names import name_argument
from veilway_cli.terminal import json_option, print_json, print_table, say, warn

_HEADINGS = ("Floor", "Reference points", "Control points", "Residual", "Zones", "Plan", "Bounds")


class _ForFloor(click.ParamType):
    """`[FLOOR=]VALUE`, as a pair of the label or None, and the value."""

    name = "value"

    def __init__(self, kind: click.ParamType) -> None:
        self._kind = kind

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str | None, Any]:
        label, text = self._split(value)
        return label, self._kind.convert(text, param, ctx)

    def _split(self, value: str) -> tuple[str | None, str]:
        """A label may hold an equals sign, and so may a path."""
        splits: list[tuple[str | None, str]] = [(None, value)]
        # A shell leaves the tilde in FLOOR=~/FILE as it is.
        splits += [
            (value[:index], os.path.expanduser(value[index + 1 :]))  # noqa: PTH111
            for index, character in enumerate(value)
            if character == "="
        ]
        files = (split for split in splits if self._kind is FILE and Path(split[1]).exists())
        return next(files, splits[-1])


class _Edges(click.ParamType):
    name = "bounds"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> Bounds:
        try:
            left, bottom, right, top = map(float, value.split(","))
            bounds = Bounds(left=left, bottom=bottom, right=right, top=top)
        except ValueError:
            self.fail(f"{value!r} is not four numbers, as in 0,0,120.5,80", param, ctx)
        if left == right or bottom == top:
            self.fail(f"{value!r} has no area: the order is LEFT,BOTTOM,RIGHT,TOP", param, ctx)
        return bounds


def _floor_option(flag: str, field: str, kind: click.ParamType, value: str, text: str) -> Any:
    return click.option(
        flag, field, type=_ForFloor(kind), multiple=True, metavar=f"[FLOOR=]{value}", help=text
    )


_OPTIONS = (
    click.option(
        "--control-points",
        type=FILE,
        help="A table of floor, x, y, longitude and latitude, which ties floors to the Earth.",
    ),
    _floor_option("--zones", "zones", FILE, "FILE", "GeoJSON, which replaces the floor's zones."),
    _floor_option(
        "--zone-coordinates",
        "zone_coordinates",
        click.Choice(get_args(ZoneCoordinates), case_sensitive=False),
        "KIND",
        "degrees, or survey for its x and y.  [default: told by the zones' size]",
    ),
    _floor_option("--plan", "plans", FILE, "FILE", "A PNG or JPEG of the floor."),
    _floor_option(
        "--plan-bounds",
        "plan_bounds",
        _Edges(),
        "LEFT,BOTTOM,RIGHT,TOP",
        "The plan's edges in the survey's frame.  [default: the box of the control points]",
    ),
    _floor_option(
        "--remove",
        "removals",
        click.Choice(get_args(Part), case_sensitive=False),
        "PART",
        "Drop control-points, zones, plan or all, from one floor or from every floor.",
    ),
)


def with_site_options(command: Command) -> Command:
    """Adds an option for each field of `SiteOptions`, and passes them as `site_options`."""

    @functools.wraps(command)
    def run(*arguments: Any, **given: Any) -> None:
        site_options = SiteOptions(**{name: given.pop(name) for name in vars(SiteOptions())})
        command(*arguments, site_options=site_options, **given)

    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), run)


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
@json_option
@with_api()
def floors(api: Api, name: str, dry_run: bool, site_options: SiteOptions, as_json: bool) -> None:
    """List venue NAME's floors, or change their control points, zones and plans.

    What is not named stays as it is. The map does not change, so devices keep their stock.
    FLOOR is a floor as the survey names it, or BUILDING/FLOOR.
    """
    radio_map = RadioMap.model_validate_json(api.call("GET", f"/venues/{name}/map").content)
    site = fetch_site(api, name)
    revision = revise(site, site_options, radio_map)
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
