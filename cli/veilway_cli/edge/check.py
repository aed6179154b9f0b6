"""`veilway edge check`: how a node reads its files."""

from pathlib import Path

import click
from veilway_edge.config import Config, Statistics
from veilway_edge.fares import Tariff, quoted
from veilway_edge.link import Link, LinkError
from veilway_edge.pricing import Pricer
from veilway_edge.provider import Loader
from veilway_edge.statistics.report import check_log
from veilway_edge.statistics.trips import find_logs
from veilway_files import InputError
from veilway_runtime import threshold

from veilway_cli.edge.options import config_option
from veilway_cli.terminal import say, warn


@click.command()
@click.option("--offline", is_flag=True, help="Leave out the connection.")
@config_option
def check(config: Path, offline: bool) -> None:
    """Read the tariff, the keys, the vectors and the trip logs, and test the connection."""
    provider = Loader(config).load()
    lists = provider.pricer.catalogue().items()
    counts = [
        f"{len(items):,} {kind.replace('_', ' ')}"
        for kind, items in lists
        if isinstance(items, list) and items
    ]
    say(
        f"Prices are in {provider.pricer.currency}. The catalogue has "
        f"{', '.join(counts) or 'nothing'}."
    )
    if tariff := provider.pricer.tariff:
        _explain(tariff, provider.config)
    _explain_vehicles(provider.pricer, provider.config)
    say(f"The signing key is {provider.keys[0].signing_key.hex()}.")
    if directory := provider.shares_directory:
        say(f"Your shares of invoices are recorded in {directory}.")
    else:
        warn("no share of an invoice can be recorded: set `shares` to a writable directory")
    for vector in provider.config.vector_files.values():
        for note in vector.read(provider.folder).notes:
            say(note)
    if settings := provider.config.statistics:
        _explain_logs(settings, provider.folder)
        threshold.require_installed()
    if not offline:
        try:
            say(f"Connected as {Link(provider.config).name()}. Next: veilway edge")
        except LinkError as error:
            raise InputError(str(error)) from None


def _explain(tariff: Tariff, config: Config) -> None:
    """Says what was guessed about the tariff, and which settings overrule that."""
    for note in tariff.notes:
        say(note)
    if tariff.classes:
        say("Only a ride is priced. `single_rides` and `passes` change how an id is classed:")
    for one in tariff.classes:
        say(f"  {one.kind:<6}  {quoted(one.id)}, named {quoted(one.name)}: {one.reason}")
    for name in sorted({*config.passes, *config.single_rides} - {one.id for one in tariff.classes}):
        warn(f"`passes` or `single_rides` lists {quoted(name)}, which is no plan or product")
    ignored = set(config.ignore_fields)
    for field in sorted(tariff.unknown_fields):
        if field in ignored:
            say(f"The unknown field {quoted(field)} is ignored, as `ignore_fields` lists it.")
        else:
            warn(
                f"legs are refused for the unknown field {quoted(field)}. "
                "If it changes no fare, add it to `ignore_fields`."
            )


def _explain_vehicles(pricer: Pricer, config: Config) -> None:
    offered = pricer.tariff.catalogue() if pricer.tariff else {}
    plans = offered.get("plans", {})
    for name, plan in pricer.vehicle_types.plans.items():
        if plan is not None and (plan in plans or config.hook):
            say(f"Vehicle type {quoted(name)} is priced on plan {quoted(plan)}.")
        else:
            warn(f"vehicle type {quoted(name)} has no plan of the tariff: see `vehicle_plans`")
    for name in sorted(config.seats.keys() - {"*", *plans, *offered.get("routes", {})}):
        warn(f"`seats` lists {quoted(name)}, which is no plan or route of the tariff")


def _explain_logs(settings: Statistics, folder: Path) -> None:
    trips = 0
    # Only a round brings the zone that `zone` defaults to.
    for log in find_logs(settings, folder, "UTC"):
        report = check_log(log)
        for line in report.lines:
            say(line)
        for warning in report.warnings:
            warn(warning)
        trips += report.trips
    say(f"The logs have {trips:,} trips.")
