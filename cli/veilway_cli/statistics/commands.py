"""`veilway statistics`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click
from veilway_files import InputError

from veilway_cli.api import Api, with_api
from veilway_cli.names import segment
from veilway_cli.plots import plot_option
from veilway_cli.statistics.report import csv_option, finish
from veilway_cli.terminal import json_option, print_json, print_table, say

_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def statistics() -> None:
    """Pool providers' trip statistics, and decrypt only their total."""


@statistics.command("open")
@click.argument("providers", nargs=-1, required=True)
@click.option("--from", "first", type=_DAY, required=True, help="The first day.")
@click.option("--to", "last", type=_DAY, required=True, help="The last day, included.")
@click.option("--zone", required=True, help="Such as America/New_York.")
@click.option(
    "--box",
    type=float,
    nargs=4,
    metavar="SOUTH WEST NORTH EAST",
    help="The grid's edges, in degrees.",
)
@click.option("--cell-metres", default=500.0, show_default=True)
@click.option("--min-trips", default=5, show_default=True, help="Leave out cells with fewer.")
@click.option(
    "--patience", default=300, show_default=True, help="A provider's seconds for each phase."
)
@csv_option
@plot_option
@json_option
@with_api()
def open_round(
    api: Api,
    first: datetime,
    last: datetime,
    box: tuple[float, ...] | None,
    cell_metres: float,
    csv_path: Path | None,
    plot: Path | None,
    as_json: bool,
    **terms: Any,
) -> None:
    """Run a round among three to ten PROVIDERS, and wait for its result."""
    if api.is_local:
        raise InputError("edge nodes talk to a running gateway: give its --url and a --key")
    grid = box and dict(
        zip(["south", "west", "north", "east"], box, strict=True), cell_metres=cell_metres
    )
    terms |= {"first_day": str(first.date()), "last_day": str(last.date()), "grid": grid}
    round_id = api.call("POST", "/statistics", json=terms).json()["id"]
    say(f"Opened round {round_id}.", aside=True)
    result = finish(api, round_id, csv_path, plot, quiet=as_json)
    if as_json:
        print_json(result.model_dump())


@statistics.command()
@click.argument("round_id", metavar="ROUND")
@csv_option
@plot_option
@json_option
@with_api()
def show(api: Api, round_id: str, csv_path: Path | None, plot: Path | None, as_json: bool) -> None:
    """Show a round's result."""
    result = finish(api, segment(round_id), csv_path, plot, quiet=as_json)
    if as_json:
        print_json(result.model_dump())


@statistics.command("list")
@with_api()
def list_rounds(api: Api) -> None:
    """List the latest rounds."""
    rows = (
        (
            one["id"],
            one["terms"]["first_day"],
            one["terms"]["last_day"],
            " ".join(one["terms"]["providers"]),
            one["failure"] or one["state"],
        )
        for one in api.call("GET", "/statistics").json()
    )
    print_table(["Round", "From", "To", "Providers", "State"], rows)
