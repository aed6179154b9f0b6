"""The options of both `face calibrate` and `demo face`."""

import math
from pathlib import Path

import click

from veilway_cli.face.faces import Faces
from veilway_cli.face.photos import read_photos
from veilway_cli.face.table import read_table

SOURCE = click.Path(exists=True, path_type=Path)
DEFAULT_RATE = 0.001


def _rate(text: str | float) -> float:
    """A share, or a percentage."""
    number = str(text).strip().replace(",", ".")
    rate = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    if math.isnan(rate) or not 0 < rate < 0.1:
        raise ValueError("give a share above 0 and under 0.1, such as 0.001 or 0.1%")
    return rate


rate_option = click.option(
    "--false-accept-rate",
    type=_rate,
    metavar="RATE",
    default=DEFAULT_RATE,
    show_default=True,
    help="The share of impostors' attempts that may succeed.",
)
decimal_option = click.option(
    "--decimal-mark", type=click.Choice([".", ","]), help="For a table that does not show it."
)


def read_faces(source: Path, decimal_mark: str | None) -> Faces:
    return read_photos(source) if source.is_dir() else read_table(source, decimal_mark)
