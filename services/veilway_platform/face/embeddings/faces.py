"""Embeddings of known people, from a table or from photographs."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from veilway_files import InputError
from veilway_files.wording import some

MAX_FACES = 20_000


@dataclass(frozen=True)
class Faces:
    people: NDArray[np.intp]
    """For each face, a number that stands for its person."""
    embeddings: NDArray[np.float64]
    sources: list[str]
    """For each face, its row or its file."""
    notes: list[str] = field(default_factory=list)
    """How they were read, in sentences."""

    @classmethod
    def of(
        cls, names: list[str], embeddings: list[NDArray[np.float64]], sources: list[str]
    ) -> "Faces":
        numbers: dict[str, int] = {}
        people = [numbers.setdefault(folded(name), len(numbers)) for name in names]
        return cls(np.array(people), np.array(embeddings), sources, _notes(names, people))


def _notes(names: list[str], people: list[int]) -> list[str]:
    """A name that is misspelt makes a person with one face."""
    spellings = defaultdict[int, list[str]](list)
    for name, person in zip(names, people, strict=True):
        spellings[person].append(repr(name))
    lists = {
        "Took as other spellings of an earlier name": [
            other for own in spellings.values() for other in list(dict.fromkeys(own))[1:]
        ],
        "People with only one face": [own[0] for own in spellings.values() if len(own) == 1],
    }
    return [f"{heading}: {some(listed)}." for heading, listed in lists.items() if listed]


def folded(name: str) -> str:
    """A name without what its reader would not see or mind: case, spacing and invisible marks."""
    visible = "".join(one for one in name if unicodedata.category(one) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def require_room(path: Path, count: int) -> None:
    if count > MAX_FACES:
        raise InputError(f"{path} has over {MAX_FACES:,} faces: a sample of them will do")
