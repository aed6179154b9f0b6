"""Embeddings of known people, from a table or from photographs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from veilway_files import InputError

MAX_FACES = 20_000


@dataclass(frozen=True)
class Faces:
    people: NDArray[np.intp]
    """For each face, a number that stands for its person."""
    embeddings: NDArray[np.float64]
    sources: list[str]
    """For each face, its row or its file."""

    @classmethod
    def of(
        cls, names: list[str], embeddings: list[NDArray[np.float64]], sources: list[str]
    ) -> "Faces":
        numbers: dict[str, int] = {}
        people = [numbers.setdefault(name.casefold(), len(numbers)) for name in names]
        return cls(np.array(people), np.array(embeddings), sources)


def require_room(path: Path, count: int) -> None:
    if count > MAX_FACES:
        raise InputError(f"{path} has over {MAX_FACES:,} faces: a sample of them will do")
