"""The options of both `face calibrate` and `demo face`."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from veilway import InvalidInputError
from veilway_files import InputError
from veilway_platform.face.embeddings.faces import Faces
from veilway_platform.face.embeddings.photos import read_photos
from veilway_platform.face.embeddings.table import read_table

from veilway_cli.tables import Command, table_options
from veilway_cli.terminal import progress_bar, say, warn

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
_person_option = click.option(
    "--person-column", metavar="NAME", help="In a table. With no header, its number from 1."
)
_values_option = click.option(
    "--value-columns", metavar="FIRST..LAST", help="In a table, or the name of one column of lists."
)


def layout_options(command: Command) -> Command:
    """The keywords of `read_faces`."""
    return _person_option(_values_option(table_options(command)))


def read_faces(source: Path, decimal_mark: str | None, **layout: str | None) -> Faces:
    """Also says how they were read."""
    faces = _photographed(source) if source.is_dir() else read_table(source, decimal_mark, **layout)
    for note in faces.notes:
        say(note, aside=True)
    return faces


def _photographed(source: Path) -> Faces:
    try:
        from veilway.photos import embed
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from error

    def embed_or_refuse(path: Path) -> Sequence[float]:
        try:
            return embed(path)
        except InvalidInputError as error:
            raise InputError(str(error)) from error

    return read_photos(source, embed_or_refuse, warn, _show_progress)


def _show_progress(photographs: list[Path]) -> Iterator[Path]:
    with progress_bar() as bar:
        yield from bar.track(photographs, description="Finding faces")
