"""Waits for a round, and shows its result."""

import time
from pathlib import Path

import click
from veilway_files import InputError
from veilway_platform.statistics.documents import Result, Round

from veilway_cli.api import Api
from veilway_cli.statistics.plot import draw
from veilway_cli.terminal import say

csv_option = click.option(
    "--csv",
    "csv_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the result as CSV.",
)


def finish(
    api: Api, round_id: str, csv_path: Path | None, plot: Path | None, *, quiet: bool
) -> Result:
    path = f"/statistics/{round_id}"
    while (found := Round.model_validate_json(api.call("GET", path).content)).state == "running":
        time.sleep(0.3)
    if (result := found.result) is None:
        raise InputError(f"the round ended with nothing decrypted: {found.failure}")
    terms = found.terms
    say(
        f"{len(terms.providers)} providers had {result.trips:,} trips of "
        f"{result.seconds:,} s in all, from "
        f"{terms.first_day} to {terms.last_day}. {len(result.cells):,} cells are shown, and "
        f"{result.suppressed_cells:,} with under {terms.min_trips} trips are left out.",
        aside=quiet,
    )
    if csv_path:
        try:
            csv_path.write_bytes(api.call("GET", path, params={"format": "csv"}).content)
        except OSError as error:
            raise InputError(f"the CSV cannot be saved: {error}") from error
    if plot:
        draw(plot, result, terms.zone)
        say(f"Saved the plot as {plot}.", aside=quiet)
    return result
