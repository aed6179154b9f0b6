"""Which floor is meant."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from veilway_files import InputError
from veilway_files.wording import some

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")


class FloorId(NamedTuple):
    floor: str | None
    building: str | None

    @property
    def label(self) -> str:
        """As `FLOOR=` takes it. Empty for a survey that names no floors."""
        return "/".join(part for part in (self.building, self.floor) if part)

    @property
    def key(self) -> tuple[str, str]:
        """The same for every spelling of one floor."""
        return label_key(self.floor), label_key(self.building)

    def __str__(self) -> str:
        return f"floor {self.label}" if self.label else "the floor"


def label_key(label: str | None) -> str:
    """The same for spellings of one label, such as f2 and F2, or 2 and 2.0."""
    text = " ".join(unicodedata.normalize("NFKC", label or "").replace("−", "-").split())
    return repr(float(text.replace(",", ".")) + 0.0) if _NUMBER.fullmatch(text) else text.casefold()


def natural_order(floor_id: FloorId) -> list[tuple[float, str]]:
    """A key that sorts by building, and then puts -1 before 2 and F2 before F10."""
    key = []
    for label in (floor_id.building or "", floor_id.floor or ""):
        if _NUMBER.fullmatch(label):
            key.append((float(label.replace(",", ".")), label))
        else:
            key.append((math.inf, re.sub(r"\d+", lambda digits: digits[0].zfill(9), label)))
    return key


def matching(floors: Collection[FloorId], floor: str | None, building: str | None) -> list[FloorId]:
    """None matches any label, and empty text matches the lack of one. The same spelling wins."""
    found = list(floors)
    if building is not None:
        exact = [one for one in found if (one.building or "") == building]
        found = exact or [one for one in found if label_key(one.building) == label_key(building)]
    if floor is not None:
        exact = [one for one in found if (one.floor or "") == floor]
        found = exact or [one for one in found if label_key(one.floor) == label_key(floor)]
    return found


def named_by(floors: Collection[FloorId], label: str) -> list[FloorId]:
    """`label` is FLOOR or BUILDING/FLOOR."""
    building, _, floor = label.partition("/")
    return (
        [one for one in floors if one.label == label]
        or [one for one in floors if label_key(one.label) == label_key(label)]
        or matching(floors, label, None)
        or (matching(floors, floor, building) if floor else [])
    )


def only_one(found: list[FloorId], floors: Collection[FloorId], label: str) -> FloorId:
    """`found` is what `label` matched among `floors`."""
    if len(found) > 1:
        raise InputError(
            f"floor {label[:64]!r} could be {listed(found)}: name the building as well"
        )
    if not found:
        raise no_such_floor(floors, label)
    return found[0]


def find_floor(floors: Collection[FloorId], label: str) -> FloorId:
    return only_one(named_by(floors, label), floors, label)


def no_such_floor(floors: Collection[FloorId], label: str) -> InputError:
    has_labels = any(one.label for one in floors)
    others = f"only {listed(floors)}" if has_labels else "as its survey names no floors"
    return InputError(f"the map has no floor {label[:64]!r}, {others}")


def listed(floors: Collection[FloorId]) -> str:
    return some([one.label or "one with no name" for one in floors], 12)


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Puts a floor, a file or a feature in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
