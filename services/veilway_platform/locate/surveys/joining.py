"""Makes one survey of several files."""

from collections.abc import Iterable
from itertools import count

from veilway_core.locate import identifier
from veilway_files import InputError

from veilway_platform.locate.documents import Units
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import tell_units
from veilway_platform.locate.surveys.reading import require_same_width
from veilway_platform.locate.surveys.scans import Scans

MAX_FILES = 1_000


def join(parts: Iterable[Scans], units: Units | None) -> Scans:
    """Each part is added as it comes, so that a survey over a limit is refused early."""
    parts = iter(parts)
    first = next(parts)
    survey = _Survey(first, units)
    for part in parts:
        survey.add(part)
    return survey.scans


class _Survey:
    def __init__(self, first: Scans, units: Units | None) -> None:
        self.scans, self._first, self._units = first, first, units
        self._told: tuple[Units, Scans] | None = None
        self._columns: dict[str, int] = {}
        self._spellings: dict[str, str] = {}
        self._walks: set[str] = set()

    def add(self, part: Scans) -> None:
        if self.scans is self._first:
            self.scans = Scans("the survey", [])
            self._append(self._first)
        require_same_width(self._first, part)
        for label in ("floor", "building"):
            have, lack = sorted((self._first, part), key=lambda one: not names_any(one, label))
            if names_any(have, label) and not names_any(lack, label):
                raise InputError(f"{have.path} names each scan's {label}, and {lack.path} does not")
        self._append(part)

    def _append(self, part: Scans) -> None:
        self._check_units(part)
        scans = self.scans
        columns = [self._column(name) for name in part.names]
        for readings in part.readings:
            scans.readings.append({columns[column]: dbm for column, dbm in readings.items()})
            scans.count(len(readings))
        scans.places += map(self._spelt, part.places)
        names = {walk: self._new_walk(walk) for walk in dict.fromkeys(part.walks) if walk}
        scans.walks += [names.get(walk, "") for walk in part.walks or [""] * len(part.places)]
        scans.add_notes(part)
        scans.identifiers |= part.identifiers

    def _check_units(self, part: Scans) -> None:
        if self._units is None and (units := told_units(part)):
            first_units, first = self._told = self._told or (units, part)
            if units != first_units:
                raise InputError(
                    f"{first.path} seems to be in {first_units}, and {part.path} in {units}: "
                    "if both are in the same, give --units"
                )

    def _column(self, name: str) -> int:
        column = self._columns.setdefault(identifier(name), len(self._columns))
        if column == len(self.scans.names):
            self.scans.names.append(name)
        return column

    def _spelt(self, place: Place) -> Place:
        """With its labels as the first part to have them spelt them."""
        floor, building = (
            label and self._spellings.setdefault(label.casefold(), label) for label in place[2:]
        )
        return Place(place.x, place.y, floor, building)

    def _new_walk(self, name: str) -> str:
        """Two files may each have a walk 1."""
        names = (name if number == 1 else f"{name} ({number})" for number in count(1))
        free = next(one for one in names if one not in self._walks)
        self._walks.add(free)
        return free


def names_any(scans: Scans, label: str) -> bool:
    return any(getattr(place, label) for place in scans.places)


def told_units(scans: Scans) -> Units | None:
    """A single place tells nothing."""
    has_several = any(place[:2] != scans.places[0][:2] for place in scans.places)
    return tell_units(scans.places, None) if has_several else None
