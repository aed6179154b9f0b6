"""The options of both `venue` and `demo locate`."""

import functools
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from veilway_core import locate
from veilway_platform.locate.surveys.columns import NAMED_ROLES, ReadOptions
from veilway_platform.locate.surveys.importing import (
    DEFAULT_NEIGHBOURS,
    Grid,
    MapOptions,
    parse_grid,
)

from veilway_cli.api import Command
from veilway_cli.tables import table_options

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

forget_option = click.option(
    "--forget", is_flag=True, help="Use none of the options that the venue remembers."
)


def _grid(_context: click.Context, _option: click.Parameter, text: str | None) -> Grid | None:
    try:
        return None if text is None else parse_grid(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def with_read_options(command: Command) -> Command:
    """Adds the options for reading a survey, and passes them as `read_options`."""

    @functools.wraps(command)
    def run(*arguments: Any, **given: Any) -> None:
        read_options = ReadOptions(
            columns={role: name for role in NAMED_ROLES if (name := given.pop(f"{role}_column"))},
            ignored=given.pop("ignored"),
            not_heard=given.pop("not_heard"),
            decimal_mark=given.pop("decimal_mark"),
            encoding=given.pop("encoding"),
            separator=given.pop("separator"),
            access_points=given.pop("access_points"),
        )
        command(*arguments, read_options=read_options, **given)

    options = [
        click.option(
            "--access-points", type=FILE, help="A table of each column's BSSID or beacon id."
        ),
        *(
            click.option(f"--{role}-column", metavar="NAME", help=f"The column with {meaning}.")
            for role, meaning in NAMED_ROLES.items()
        ),
        click.option(
            "--ignore-column", "ignored", metavar="NAME", multiple=True, help="A column to skip."
        ),
        click.option(
            "--not-heard", type=float, multiple=True, help="Another value for 'not heard'."
        ),
    ]
    inner = table_options(run)
    return functools.reduce(lambda inner, option: option(inner), reversed(options), inner)


def with_map_options(command: Command) -> Command:
    """Adds an option for each field of `MapOptions`, and passes them as `map_options`."""

    @click.option(
        "--neighbours",
        "-k",
        type=click.IntRange(1, locate.MAX_NEIGHBOURS),
        help=f"The reference points that a fix averages.  [default: {DEFAULT_NEIGHBOURS}]",
    )
    @click.option(
        "--max-access-points",
        type=click.IntRange(1, locate.MAX_ACCESS_POINTS),
        help="Keep only the strongest, for smaller fixes.",
    )
    @click.option(
        "--grid",
        callback=_grid,
        metavar="METRES|auto|none",
        help="Merge places into squares this wide.  [default: auto for a new venue]",
    )
    @click.option(
        "--units",
        type=click.Choice(["metres", "degrees"], case_sensitive=False),
        help="The coordinates' units.  [default: told by their values]",
    )
    @click.option(
        "--exact/--tiled",
        default=None,
        help="The protocol for fixes with no stock.  [default: the venue's own, or else tiled]",
    )
    @functools.wraps(command)
    def run(*arguments: Any, **given: Any) -> None:
        map_options = MapOptions(**{name: given.pop(name) for name in asdict(MapOptions())})
        command(*arguments, map_options=map_options, **given)

    return run
