"""`veilway edge`: a provider's own commands."""

import signal
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path

import click
import msgspec
from veilway_edge import FareError, Leg
from veilway_edge.config import read_config
from veilway_edge.initial import create_node
from veilway_edge.keys import add_key
from veilway_edge.node import Node
from veilway_edge.provider import Loader
from veilway_files import InputError
from veilway_runtime import threshold
from veilway_runtime.logs import configure_logs

from veilway_cli.edge import settling
from veilway_cli.edge.check import check
from veilway_cli.edge.options import config_option
from veilway_cli.fares import describe
from veilway_cli.terminal import json_option, print_json, say


@click.group(invoke_without_command=True)
@config_option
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


for _command in (check, settling.invoices, settling.statement, settling.reconcile):
    edge.add_command(_command)


@edge.command()
@click.option("--url", required=True, help="The operator's platform.")
@click.option(
    "--token", help="From the operator.  [default: VEILWAY_EDGE_TOKEN, when the node runs]"
)
@click.option("--tariff", help="A GBFS system_pricing_plans file or a GTFS feed: a path or a URL.")
@click.option("--currency", help="For a node with no tariff.")
@config_option
def init(config: Path, **settings: str | None) -> None:
    """Write a configuration file, and make the node's keys."""
    keys = create_node(config, **settings)
    say(f"Wrote {config} and {keys}, which are both secret. Next: veilway edge check")


@edge.command()
@click.option("--plan", help="A GBFS plan's id.")
@click.option("--vehicle-type", help="In place of a plan.")
@click.option("--from", help="A GTFS stop's id.")
@click.option("--to")
@click.option("--minutes")
@click.option("--km")
@click.option("--depart", help="Such as 2026-05-04T08:30.  [default: now]")
@click.option("--route")
@click.option("--rider-category")
@click.option("--fare-media")
@click.option("--code", help="A discount code.")
@click.option("--passengers", type=int, default=1, show_default=True)
@json_option
@config_option
def price(config: Path, as_json: bool, passengers: int, **fields: str | None) -> None:
    """Price one leg offline, as a traveller would get it."""
    pricer = Loader(config).load().pricer
    amounts = {name: text.replace(",", ".") for name in ("minutes", "km") if (text := fields[name])}
    try:
        leg = msgspec.convert({**fields, **amounts, "passengers": passengers}, Leg)
        figures = asdict(pricer.figures([[leg]]))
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
@config_option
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
