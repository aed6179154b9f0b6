"""The options that say how a table is written."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])

_OPTIONS = [
    click.option("--encoding", metavar="NAME", help="A table's, such as cp1252.  [default: UTF-8]"),
    click.option(
        "--separator", metavar="MARK", help="Such as ; or tab.  [default: told from each file]"
    ),
    click.option("--decimal-mark", type=click.Choice([".", ","]), help="If the file leaves doubt."),
]


def table_options(command: Command) -> Command:
    """They hold for every table that the command reads."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
