"""`--floor`: puts new scans in the place of some floors of a kept survey."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_LABEL_LENGTH, Units
from veilway_platform.locate.site.labels import FloorId, label_key, listed, named_by, only_one
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.joining import join, names_any, told_units
from veilway_platform.locate.surveys.scans import Scans


def replace_floors(kept: Scans, new: Scans, labels: Sequence[str], units: Units) -> Scans:
    """`kept`, with the floors that `labels` name taken from `new`. They need not be in `kept`."""
    known = _floors_of(kept)
    new = _respelt(_labelled(new, labels, known), known)
    offered, chosen = _floors_of(new), set[FloorId]()
    for label in labels:
        if not (found := named_by(offered, label)):
            raise InputError(
                f"{new.path} has no scans on floor {label[:64]!r}, only on {listed(offered)}"
            )
        chosen |= set(found)
    if others := [one for one in offered if one not in chosen]:
        new.notes.append(f"Left out the scans on {listed(others)}, which --floor does not name.")
    rest = _only(kept, lambda floor: floor not in chosen)
    new = _only(new, chosen.__contains__)
    if not rest.places:
        return new
    if told_units(new) not in (None, units):
        raise InputError(f"{new.path} seems not to be in {units}, as the venue is")
    return replace(join([rest, new], units), kept_origin=kept.origin)


def _floors_of(survey: Scans) -> list[FloorId]:
    return list(dict.fromkeys(FloorId(*place[2:]) for place in survey.places))


def _respelt(new: Scans, known: list[FloorId]) -> Scans:
    """Apps and the venue's site know a floor by the spelling that it has."""
    spellings = {floor.key: floor for floor in known}
    floors: dict[tuple[object, ...], FloorId] = {
        floor: spellings.get(floor.key, floor) for floor in _floors_of(new)
    }
    return replace(new, places=[Place(*place[:2], *floors[place[2:]]) for place in new.places])


def _labelled(new: Scans, labels: Sequence[str], known: list[FloorId]) -> Scans:
    """Fills in the floor or the building from `labels`, where the file has no column for it."""
    has_buildings = any(one.building for one in known)
    if not any(one.floor for one in known):
        raise InputError("the venue's survey names no floors, so --floor cannot replace one")

    def resolve(label: str) -> FloorId:
        if found := named_by(known, label):
            return only_one(found, known, label)
        building, _, floor = label.partition("/") if has_buildings else ("", "", label)
        if not (floor and label.isprintable() and len(label) <= MAX_LABEL_LENGTH):
            form = "BUILDING/FLOOR" if has_buildings else "FLOOR"
            raise InputError(f"--floor takes {form}, in plain text of up to 64 characters")
        return FloorId(floor, building or None)

    if not names_any(new, "floor"):
        if len(labels) > 1:
            raise InputError(f"{new.path} names no floors, so it cannot hold {some(labels)}")
        floor = resolve(labels[0])
        new.notes.append(f"{new.path} names no floors, so all its scans are taken as on {floor}.")
        return replace(new, places=[Place(*place[:2], *floor) for place in new.places])
    if has_buildings and not names_any(new, "building"):
        buildings = {label_key(one.floor): one.building for one in map(resolve, labels)}
        places = [
            place._replace(building=buildings.get(label_key(place.floor))) for place in new.places
        ]
        return replace(new, places=places)
    return new


def _only(survey: Scans, is_wanted: Callable[[FloorId], bool]) -> Scans:
    """The scans on some floors, without the access points that only the others heard."""
    wanted = set(filter(is_wanted, _floors_of(survey)))
    indices = [index for index, place in enumerate(survey.places) if place[2:] in wanted]
    heard = sorted({column for index in indices for column in survey.readings[index]})
    columns = {column: position for position, column in enumerate(heard)}
    return replace(
        survey,
        names=[survey.names[column] for column in heard],
        readings=[
            {columns[column]: dbm for column, dbm in survey.readings[index].items()}
            for index in indices
        ],
        places=[survey.places[index] for index in indices],
        walks=[survey.walks[index] for index in indices] if survey.walks else [],
    )
