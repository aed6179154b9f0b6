"""What every `veilway edge` command takes."""

from pathlib import Path

import click

config_option = click.option(
    "-c",
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="VEILWAY_EDGE_CONFIG",
    default="edge.toml",
    show_default=True,
)
