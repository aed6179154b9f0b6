"""Telephone numbers from vCard files, in E.164."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from veilway import _client
from veilway._errors import InvalidInputError, checked_arguments
from veilway._text import open_text
from veilway._vcard import telephones

__all__ = ["Numbers", "normalise", "read_numbers"]

_MAX_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Numbers:
    numbers: list[str]
    """Distinct, and sorted."""
    skipped: list[str]
    """The entries, or the second numbers in them, that are no full-length numbers, as written."""


@checked_arguments()
def normalise(entries: Iterable[str], region: str) -> Numbers:
    """Keeps every number that could be a full one, assigned or not, and no short code.

    `region` is such as US, and is where the numbers with no country code are.
    """
    return Numbers(*_client.normalise(list(islice(entries, _client.MAX_ENTRIES + 1)), region))


@checked_arguments()
def read_numbers(path: str | os.PathLike[str], region: str, *, encoding: str = "utf-8") -> Numbers:
    """From a file of vCards, of versions 2.1 to 4.0."""
    unreadable = list[str]()
    with open_text(path, encoding) as file:
        if Path(path).stat().st_size > _MAX_BYTES:
            raise InvalidInputError(f"{path} is over the limit of 1 GB")
        try:
            entries = list(islice(telephones(file, unreadable), _client.MAX_ENTRIES + 1))
        except ValueError as error:
            raise InvalidInputError(f"{path} is no usable address book: {error}") from None
    book = normalise(entries, region)
    return Numbers(book.numbers, book.skipped + unreadable)
