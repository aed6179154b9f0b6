"""`veilway demo statistics`."""

from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
import numpy as np
from veilway_core import tasks
from veilway_edge.config import Statistics
from veilway_edge.statistics.report import check_log
from veilway_edge.statistics.trips import Trip, find_logs
from veilway_files import InputError
from veilway_runtime import threshold

from veilway_cli.api import remote_options
from veilway_cli.nodes import start_nodes
from veilway_cli.plots import plot_option
from veilway_cli.stage import Stage, open_stage
from veilway_cli.statistics import sample
from veilway_cli.statistics.options import as_toml, node_settings, set_option
from veilway_cli.statistics.report import csv_option, finish
from veilway_cli.terminal import json_option, print_json, say, warn

_CELLS_ACROSS = 30
_SAMPLED_PLACES = 100_000


class _Plain:
    """The demo holds every log, and so can choose the terms from them and check the total."""

    def __init__(self, zone: str) -> None:
        try:
            self._zone = ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise InputError(f"{zone} is no time zone") from None
        self.days = set[date]()
        self.trips_by_hour, self.seconds = [0] * 24, 0
        self.places = list[tuple[float, float]]()

    def add(self, trip: Trip) -> None:
        start = trip.start.astimezone(self._zone)
        self.days.add(start.date())
        self.trips_by_hour[start.hour] += 1
        self.seconds += trip.seconds
        if trip.place and len(self.places) < _SAMPLED_PLACES:
            self.places.append(trip.place)


@click.command()
@click.argument("logs", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--zone",
    default="UTC",
    show_default=True,
    help="The hours' time zone, and that of times with no offset.",
)
@click.option("--day-first/--month-first", default=None, help="For dates that do not show it.")
@set_option
@csv_option
@plot_option
@json_option
@remote_options
def command(
    logs: tuple[Path, ...],
    day_first: bool | None,
    assignments: tuple[str, ...],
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
        nodes = node_settings(logs or sample.write(stage.folder()), day_first, assignments)
        result = _play(stage, nodes, explain=bool(logs), quiet=as_json, **options)
    if as_json:
        print_json(result)


def play_sample(stage: Stage, plot: Path | None, *, quiet: bool) -> dict[str, object]:
    nodes = node_settings(sample.write(stage.folder()), None, [])
    return _play(stage, nodes, "UTC", None, plot, explain=False, quiet=quiet)


def _play(
    stage: Stage,
    nodes: list[Statistics],
    zone: str,
    csv_path: Path | None,
    plot: Path | None,
    *,
    explain: bool,
    quiet: bool,
) -> dict[str, object]:
    threshold.require_installed()
    plain = _Plain(zone)
    for node in nodes:
        (log,) = find_logs(node, Path(), zone)
        report = check_log(log, plain.add)
        if explain:
            for line in report.lines:
                say(line, aside=True)
            for warning in report.warnings:
                warn(warning)
    if not plain.days:
        raise InputError("the logs have no trips")

    prefix = stage.fresh_name()
    settings = {
        f"{prefix}-{number}": f'currency = "USD"\n{as_toml(node)}'
        for number, node in enumerate(nodes)
    }
    terms = {
        "providers": list(start_nodes(stage, settings)),
        "zone": zone,
        "grid": _grid(plain.places),
    }
    terms |= {"first_day": str(min(plain.days)), "last_day": str(max(plain.days))}
    round_id = stage.api.call("POST", "/statistics", json=terms).json()["id"]
    stage.cleanup.callback(stage.api.call, "DELETE", f"/statistics/{round_id}")
    result = finish(stage.api, round_id, csv_path, plot, quiet=quiet)
    if (result.trips_by_hour, result.seconds) != (plain.trips_by_hour, plain.seconds):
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
