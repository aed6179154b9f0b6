"""`veilway demo contacts`."""

import re
from pathlib import Path
from typing import Any

import click
from veilway.contacts import read_numbers
from veilway_files import InputError
from veilway_files.wording import some

from veilway_cli.pair import Pair, Result, pair_command, require_plain, save, triples_option
from veilway_cli.stage import Stage
from veilway_cli.terminal import say, warn


@click.option(
    "--region",
    "regions",
    multiple=True,
    help="Where numbers with no country code are, such as US. Once, or once for each side.",
)
@click.option(
    "--encoding", "encodings", multiple=True, help="Once, or once for each side.  [default: utf-8]"
)
@click.option(
    "--circuit", "by_circuit", is_flag=True, help="Sort, compare and shuffle in a circuit."
)
@triples_option
def _play(
    stage: Stage,
    files: list[Path],
    *,
    regions: tuple[str, ...] = (),
    encodings: tuple[str, ...] = (),
    quiet: bool,
    **terms: Any,
) -> Result:
    """Find the telephone numbers that two vCard FILES share."""
    if files and not regions:
        raise InputError("give --region, such as US, for numbers that have no country code")
    if max(len(regions), len(encodings)) > 2:
        raise InputError("give --region and --encoding once, or once for each side")
    regions, encodings = regions or ("US",), encodings or ("utf-8",)
    paths = files or save(
        stage,
        [_cards("+1 202 555 {:04}", range(600)), _cards("(202) 555-{:04}", range(558, 1_000))],
    )
    books = []
    for path, end in zip(paths, (0, -1), strict=True):
        books.append(book := read_numbers(path, regions[end], encoding=encodings[end]))
        if files:
            say(f"{path}: numbers with no country code are in {regions[end].upper()}.", aside=quiet)
        if book.skipped:
            count = f"{len(book.skipped):,}"
            warn(f"{path}: skipped what is no full-length number ({count}): {some(book.skipped)}")

    limit = _limit(max(len(book.numbers) for book in books), terms.get("by_circuit", False))
    pair = Pair(stage, lambda client: client.invite_contacts(limit=limit, **terms))
    people = pair.run(
        lambda session, side: set(map(_person, session.common_numbers(books[side].numbers))),
        quiet=quiet,
    )
    ours, theirs = (set(map(_person, book.numbers)) for book in books)
    require_plain(people, ours & theirs)
    common = [number for number in books[0].numbers if _person(number) in people]
    counts = " and ".join(f"{len(book.numbers):,}" for book in books)
    say(f"Books of {counts} numbers share {len(common):,}, the same as in the clear.", aside=quiet)
    if common and not quiet:
        say(some(common))
    return {"common": common, "skipped": [book.skipped for book in books], **pair.figures}


command = pair_command(_play)


def play_sample(stage: Stage, _plot: Path | None, *, quiet: bool) -> Result:
    return _play(stage, [], quiet=quiet)


def _limit(most: int, by_circuit: bool) -> int:
    """With room for each number's other form, as far as every kind of triples allows."""
    wanted = max(most, min(2 * most, 1_024 if by_circuit else 32_768), 1_024)
    return 1 << (wanted - 1).bit_length()


def _person(number: str) -> str:
    """An Argentine number is the same with and without its 9."""
    return re.sub(r"^\+549(?=\d{10}$)", "+54", number)


def _cards(spelling: str, lines: range) -> str:
    return "".join(
        f"BEGIN:VCARD\nVERSION:3.0\nTEL:{spelling.format(line)}\nEND:VCARD\n" for line in lines
    )
