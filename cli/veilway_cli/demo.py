"""`veilway demo`: every feature on generated samples, or one feature on a user's files."""

from pathlib import Path
from typing import Any

import click
from veilway_runtime.threshold import MissingError

from veilway_cli.api import remote_options
from veilway_cli.contacts import demo as contacts
from veilway_cli.face import demo as face
from veilway_cli.locate import demo as locate
from veilway_cli.match import demo as match
from veilway_cli.meet import demo as meet
from veilway_cli.quote import demo as quote
from veilway_cli.stage import open_stage
from veilway_cli.statistics import demo as statistics
from veilway_cli.terminal import json_option, print_json, warn

_FEATURES = {
    "locate": locate,
    "face": face,
    "quote": quote,
    "statistics": statistics,
    "meet": meet,
    "contacts": contacts,
    "match": match,
}


@click.group(invoke_without_command=True)
@click.option(
    "--plot-dir", type=click.Path(file_okay=False, path_type=Path), help="Save plots here."
)
@json_option
@remote_options
@click.pass_context
def demo(context: click.Context, /, plot_dir: Path | None, **shared: Any) -> None:
    """Play every party through the real SDK, API and workers.

    With no feature named, run each on generated samples. The platform is a throw-away one, unless
    --url is given.
    """
    if context.invoked_subcommand:
        # An option means the same before the feature's name as after it.
        context.default_map = {context.invoked_subcommand: {k: v for k, v in shared.items() if v}}
        return
    as_json = shared.pop("as_json")
    results = {}
    with open_stage(**shared) as stage:
        for name, feature in _FEATURES.items():
            plot = plot_dir and plot_dir / f"{name}.png"
            try:
                results[name] = feature.play_sample(stage, plot, quiet=as_json)
            except MissingError as error:
                warn(f"{name} is left out. {error}")
    if as_json:
        print_json(results)


for _name, _feature in _FEATURES.items():
    demo.add_command(_feature.command, _name)
