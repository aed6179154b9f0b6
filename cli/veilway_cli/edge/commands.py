"""`veilway edge`: a provider's own commands."""

import signal
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path

import click
import msgspec
from veilway_edge import FareError, Leg
from veilway_edge.config import Config, Statistics, read_config
from veilway_edge.fares import Tariff, quoted
from veilway_edge.initial import create_node
from veilway_edge.keys import add_key
from veilway_edge.link import Link, LinkError
from veilway_edge.node import Node
from veilway_edge.provider import Loader
from veilway_edge.statistics.report import check_log
from veilway_edge.statistics.trips import find_logs
from veilway_files import InputError
from veilway_files.vectors import read_noted_vector
from veilway_runtime import threshold
from veilway_runtime.logs import configure_logs

from veilway_cli.fares import describe
from veilway_cli.terminal import json_option, print_json, say, warn

_config_option = click.option(
    "-c",
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="VEILWAY_EDGE_CONFIG",
    default="edge.toml",
    show_default=True,
)


@click.group(invoke_without_command=True)
@_config_option
@click.pass_context
def edge(context: click.Context, config: Path) -> None:
    """Run a provider's edge node, or with a command, set one up."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"config": config}}
        return
    configure_logs("INFO")
    node = Node(config)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: node.stopping.set())
    node.run()


@edge.command()
@click.option("--url", required=True, help="The operator's platform.")
@click.option(
    "--token", help="From the operator.  [default: VEILWAY_EDGE_TOKEN, when the node runs]"
)
@click.option("--tariff", help="A GBFS system_pricing_plans file or a GTFS feed: a path or a URL.")
@click.option("--currency", help="For a node with no tariff.")
@_config_option
def init(config: Path, **settings: str | None) -> None:
    """Write a configuration file, and make the node's keys."""
    keys = create_node(config, **settings)
    say(f"Wrote {config} and {keys}, which are both secret. Next: veilway edge check")


@edge.command()
@click.option("--offline", is_flag=True, help="Leave out the connection.")
@_config_option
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
    say(f"The signing key is {provider.keys[0].signing_key.hex()}.")
    for file in provider.config.vectors.values():
        for note in read_noted_vector(provider.folder / file).notes:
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


@edge.command()
@click.option("--plan", help="A GBFS plan's id.")
@click.option("--from", help="A GTFS stop's id.")
@click.option("--to")
@click.option("--minutes")
@click.option("--km")
@click.option("--depart", help="Such as 2026-05-04T08:30.  [default: now]")
@click.option("--route")
@click.option("--rider-category")
@click.option("--fare-media")
@click.option("--code", help="A discount code.")
@json_option
@_config_option
def price(config: Path, as_json: bool, **fields: str | None) -> None:
    """Price one leg offline, as a traveller would get it."""
    pricer = Loader(config).load().pricer
    amounts = {name: text.replace(",", ".") for name in ("minutes", "km") if (text := fields[name])}
    try:
        figures = asdict(pricer.figures([[msgspec.convert(fields | amounts, Leg)]]))
    except msgspec.ValidationError as error:
        raise InputError(f"the leg is not valid: {error}") from None
    except FareError as error:
        raise InputError(f"{error} ({error.code})") from None
    total = Decimal(figures.pop("amount")).scaleb(-pricer.digits)
    if as_json:
        print_json({"total": str(total), "currency": pricer.currency, **figures})
    else:
        say(describe(total, pricer.currency, **figures))


@edge.command()
@_config_option
def rotate(config: Path) -> None:
    """Make a new key. The last one stays good until the next rotation."""
    keys = config.parent / read_config(config).key_file
    add_key(keys)
    say(
        f"Added a key to {keys}. Give every replica this file; a running node "
        "publishes it by itself."
    )


@edge.command("install-openfhe")
def install_openfhe() -> None:
    """Fetch OpenFHE, which statistics need at each node and at the platform's workers."""
    threshold.install()
    say("OpenFHE is installed.")
