"""Opening a person's text file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from veilway._errors import InvalidInputError


@contextmanager
def open_text(path: str | os.PathLike[str], encoding: str) -> Iterator[TextIO]:
    """Bytes that are not in `encoding` become U+FFFD.

    Valid files have them, in the names and notes that are not read: a vCard 2.1 property may have
    its own character set, and a folded line may break inside a character.
    """
    try:
        "".encode(encoding)
    except LookupError:
        raise InvalidInputError(f"{encoding[:40]!r} is no encoding, such as utf-16") from None
    try:
        with Path(path).open(encoding=encoding, errors="replace") as file:
            yield file
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise InvalidInputError(f"{path} is not in the encoding {encoding}") from None
