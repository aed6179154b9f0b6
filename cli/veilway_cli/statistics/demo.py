"""`veilway demo statistics`."""

import glob
import json
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
import numpy as np
from veilway_core import tasks
from veilway_edge.config import Statistics
from veilway_edge.statistics.tally import logged_trips
from veilway_files import InputError
from veilway_runtime import threshold

from veilway_cli.api import remote_options
from veilway_cli.nodes import start_nodes
from veilway_cli.plots import plot_option
from veilway_cli.stage import Stage, open_stage
from veilway_cli.statistics import sample
from veilway_cli.statistics.report import csv_option, finish
from veilway_cli.terminal import json_option, print_json, say

_CELLS_ACROSS = 30
_SAMPLED_PLACES = 100_000


@click.command()
@click.argument("logs", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--zone",
    default="UTC",
    show_default=True,
    help="The hours' time zone, and that of times with no offset.",
)
@click.option("--day-first/--month-first", default=None, help="For dates that do not show it.")
@csv_option
@plot_option
@json_option
@remote_options
def command(
    logs: tuple[Path, ...],
    as_json: bool,
    url: str | None,
    key: str | None,
    tenant: str | None,
    **options: Any,
) -> None:
    """Start an edge node for each of three to ten trip LOGS, and pool them privately."""
    if logs and not tasks.MIN_PROVIDERS <= len(logs) <= tasks.MAX_PROVIDERS:
        raise InputError(
            "give three to ten trip logs: with two providers, each would learn the other's"
        )
    with open_stage(url, key, tenant) as stage:
        result = _play(stage, list(logs) or sample.write(stage.folder()), quiet=as_json, **options)
    if as_json:
        print_json(result)


def play_sample(stage: Stage, plot: Path | None, *, quiet: bool) -> dict[str, object]:
    return _play(stage, sample.write(stage.folder()), "UTC", None, None, plot, quiet=quiet)


def _play(
    stage: Stage,
    logs: list[Path],
    zone: str,
    day_first: bool | None,
    csv_path: Path | None,
    plot: Path | None,
    *,
    quiet: bool,
) -> dict[str, object]:
    threshold.require_installed()
    patterns = [glob.escape(str(path.resolve())) for path in logs]
    # The demo holds every log, and so can choose the terms from them and check the total.
    days, hours, seconds, places = set[date](), Counter[int](), 0, list[tuple[float, float]]()
    for pattern in patterns:
        for trip in logged_trips(Statistics([pattern], [], day_first=day_first), Path(), zone):
            start = trip.start.astimezone(ZoneInfo(zone))
            days.add(start.date())
            hours[start.hour] += 1
            seconds += trip.seconds
            if trip.place and any(trip.place) and len(places) < _SAMPLED_PLACES:
                places.append(trip.place)
    if not days:
        raise InputError("the logs have no trips")

    order, prefix = (
        "" if day_first is None else f"day_first = {json.dumps(day_first)}",
        stage.fresh_name(),
    )
    settings = {
        f"{prefix}-{number}": (
            'currency = "USD"\n[statistics]\npartners = ["*"]\nlogs = '
            f"{json.dumps([pattern], ensure_ascii=False)}\n{order}"
        )
        for number, pattern in enumerate(patterns)
    }
    terms = {"providers": list(start_nodes(stage, settings)), "zone": zone, "grid": _grid(places)}
    terms |= {"first_day": str(min(days)), "last_day": str(max(days))}
    round_id = stage.api.call("POST", "/statistics", json=terms).json()["id"]
    stage.cleanup.callback(stage.api.call, "DELETE", f"/statistics/{round_id}")
    result = finish(stage.api, round_id, csv_path, plot, quiet=quiet)
    if (result.trips_by_hour, result.seconds) != ([hours[hour] for hour in range(24)], seconds):
        raise click.ClickException("the private totals differ from the plain ones")
    say("The totals equal those computed in the clear.", aside=quiet)
    return result.model_dump()


def _grid(places: list[tuple[float, float]]) -> dict[str, float] | None:
    if not places:
        return None
    (south, west), (north, east) = np.percentile(places, [0.5, 99.5], axis=0) + np.array(
        [[-0.002], [0.002]]
    )
    metres = max(250, 111_195 * max(north - south, east - west) / _CELLS_ACROSS)
    edges = {
        "south": max(south, -90),
        "west": max(west, -180),
        "north": min(north, 90),
        "east": min(east, 180),
    }
    return {**edges, "cell_metres": min(metres, 1e6)}
