"""What every plot shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
from veilway_files import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

plot_option = click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Save a PNG here."
)


@contextmanager
def new_figure(path: Path) -> Iterator["Figure"]:
    """Saves what the block draws."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 6), layout="constrained")
    yield figure
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, format="png", dpi=120, bbox_inches="tight")
    except OSError as error:
        raise InputError(f"the plot cannot be saved: {error}") from error


@contextmanager
def new_axes(path: Path) -> Iterator["Axes"]:
    """A figure of one plot, with its legend above it."""
    with new_figure(path) as figure:
        axes = figure.subplots()
        yield axes
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
