"""`veilway demo contacts`."""

from pathlib import Path
from typing import Any

import click
from veilway.contacts import read_numbers
from veilway_files import InputError
from veilway_files.wording import some

from veilway_cli.pair import Pair, Result, pair_command, require_plain, save, triples_option
from veilway_cli.stage import Stage
from veilway_cli.terminal import say, warn


@click.option("--region", help="Where numbers with no country code are, such as US or GB.")
@click.option(
    "--circuit", "by_circuit", is_flag=True, help="Sort, compare and shuffle in a circuit."
)
@triples_option
def _play(
    stage: Stage, files: list[Path], *, region: str | None = None, quiet: bool, **terms: Any
) -> Result:
    """Find the telephone numbers that two vCard FILES share."""
    if files and not region:
        raise InputError("give --region, such as US, for numbers that have no country code")
    files = files or save(
        stage,
        [_cards("+1 202 555 {:04}", range(600)), _cards("(202) 555-{:04}", range(558, 1_000))],
    )
    books = [read_numbers(path, region or "US") for path in files]
    for path, book in zip(files, books, strict=True):
        if book.skipped:
            warn(f"{path}: skipped what is no full-length number: {some(book.skipped)}")
    most = max(len(book.numbers) for book in books)
    limit = 1 << (max(most, 1_024) - 1).bit_length()
    pair = Pair(stage, lambda client: client.invite_contacts(limit=limit, **terms))
    common = sorted(
        pair.run(lambda session, side: session.common_numbers(books[side].numbers), quiet=quiet)
    )
    require_plain(common, sorted(set(books[0].numbers) & set(books[1].numbers)))
    counts = " and ".join(f"{len(book.numbers):,}" for book in books)
    say(f"Books of {counts} numbers share {len(common):,}, the same as in the clear.", aside=quiet)
    if common and not quiet:
        say(some(common))
    return {"common": common, "skipped": [book.skipped for book in books], **pair.figures}


command = pair_command(_play)


def play_sample(stage: Stage, _plot: Path | None, *, quiet: bool) -> Result:
    return _play(stage, [], quiet=quiet)


def _cards(spelling: str, lines: range) -> str:
    return "".join(
        f"BEGIN:VCARD\nVERSION:3.0\nTEL:{spelling.format(line)}\nEND:VCARD\n" for line in lines
    )
