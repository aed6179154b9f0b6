"""Which floor is meant."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from veilway_files import InputError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")


class FloorId(NamedTuple):
    floor: str | None
    building: str | None

    @property
    def label(self) -> str:
        """As `FLOOR=` takes it. Empty for a survey that names no floors."""
        return "/".join(part for part in (self.building, self.floor) if part)

    def __str__(self) -> str:
        return f"floor {self.label}" if self.label else "the floor"


def label_key(label: str | None) -> str:
    """The same for spellings of one label, such as f2 and F2, or 2 and 2.0."""
    text = " ".join(unicodedata.normalize("NFKC", label or "").replace("−", "-").split())
    return repr(float(text.replace(",", ".")) + 0.0) if _NUMBER.fullmatch(text) else text.casefold()


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Puts a floor, a file or a feature in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
