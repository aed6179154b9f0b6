"""`veilway demo match`."""

import operator
import random
from pathlib import Path
from typing import Literal

import click
from veilway_files import InputError
from veilway_files.vectors import read_noted_vector

from veilway_cli.pair import Pair, Result, pair_command, require_plain
from veilway_cli.stage import Stage
from veilway_cli.tables import table_options
from veilway_cli.terminal import say

_CELLS_ACROSS = 256


@click.option("--column", help="Its name, or its number from 1, where the files have several.")
@table_options
def _play(stage: Stage, files: list[Path], *, quiet: bool, **layout: str | None) -> Result:
    """Find the scalar product of two FILES, each with a number from 0 to 255 on every line."""
    vectors = [_read(file, **layout) for file in files] or [_commute(seed) for seed in (1, 2)]
    if len(vectors[0]) != len(vectors[1]):
        raise InputError(
            f"the vectors' lengths differ: {len(vectors[0]):,} and {len(vectors[1]):,}"
        )
    largest: Literal[1, 255] = 255 if max(b"".join(vectors)) > 1 else 1
    pair = Pair(stage, lambda client: client.invite_match(len(vectors[0]), largest=largest))
    product = pair.run(lambda session, side: session.product(vectors[side]), quiet=quiet)
    require_plain(product, sum(map(operator.mul, *vectors)))
    found = f"The product is {product:,}" if files else f"Two commutes share {product} map cells"
    say(f"{found}, the same as in the clear.", aside=quiet)
    return {"product": product, **pair.figures}


command = pair_command(_play)


def play_sample(stage: Stage, _plot: Path | None, *, quiet: bool) -> Result:
    return _play(stage, [], quiet=quiet)


def _read(path: Path, **layout: str | None) -> bytes:
    entries, notes = read_noted_vector(path, **layout)
    for note in notes:
        say(note, aside=True)
    return entries


def _commute(seed: int) -> bytes:
    """The cells on a way from a suburb to the main road, and along it to the centre."""
    rng, cells, road = random.Random(seed), bytearray(_CELLS_ACROSS**2), _CELLS_ACROSS // 2
    north, east = rng.randrange(road), rng.randrange(road)
    while east < _CELLS_ACROSS - 40 - 10 * seed:
        cells[north * _CELLS_ACROSS + east] = 1
        north, east = (
            (north + 1, east) if north < road and rng.random() < 0.7 else (north, east + 1)
        )
    return bytes(cells)
