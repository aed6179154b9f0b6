"""Two devices in one session, and the command around them."""

import functools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import click
import veilway
from veilway_files import InputError
from veilway_files.wording import size

from veilway_cli.api import remote_options
from veilway_cli.stage import Stage, open_stage
from veilway_cli.terminal import json_option, print_json, say

T = TypeVar("T")
Result = dict[str, object]

triples_option = click.option(
    "--triples",
    type=click.Choice(["authenticated", "dealer", "ot"]),
    default="authenticated",
    show_default=True,
    help="Only the first catches a device that cheats.",
)


def pair_command(play: Callable[..., Result]) -> click.Command:
    """Gives `play` a stage and the two sides' FILES, if there are any."""

    @click.command()
    @click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
    @json_option
    @remote_options
    @functools.wraps(play)
    def command(
        files: tuple[Path, ...],
        as_json: bool,
        url: str | None,
        key: str | None,
        tenant: str | None,
        **options: Any,
    ) -> None:
        if len(files) not in (0, 2):
            raise InputError("give two files, one for each side, or none for a generated sample")
        with open_stage(url, key, tenant) as stage:
            result = play(stage, list(files), quiet=as_json, **options)
        if as_json:
            print_json(result)

    return command


def save(stage: Stage, texts: list[str]) -> list[Path]:
    folder = stage.folder()
    for side, text in enumerate(texts):
        (folder / str(side)).write_text(text)
    return sorted(folder.iterdir())


class Pair:
    def __init__(self, stage: Stage, invite: Callable[[veilway.Client], veilway.Session]) -> None:
        self._clients = stage.device(), stage.device()
        host = invite(self._clients[0])
        guest = self._clients[1].invitation(host.link)
        guest.allow_semi_honest = True
        host.wait = guest.wait = 30
        self._sessions, self.terms = (host, guest), guest.terms
        self.figures: Result = {}

    def run(self, take_part: Callable[[veilway.Session, int], T], *, quiet: bool) -> T:
        """`take_part` gets each side's session, and 0 for the host or 1 for the guest."""
        start = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            ours, theirs = pool.map(take_part, self._sessions, (0, 1))
        if ours != theirs:
            raise click.ClickException("the two sides' results differ")
        seconds, (trips, *moved) = time.perf_counter() - start, self._clients[0].traffic
        self.figures = {"seconds": seconds, "round_trips": trips, "host_bytes": sum(moved)}
        say(
            f"The session took {1000 * seconds:,.0f} ms, and for its host {trips} "
            f"round trips and {size(sum(moved))}.",
            aside=quiet,
        )
        return ours


def require_plain(private: object, plain: object) -> None:
    if private != plain:
        raise click.ClickException("the private result differs from the plain one")
