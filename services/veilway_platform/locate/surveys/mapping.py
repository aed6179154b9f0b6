"""Turns a survey into a radio map."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from veilway_core import locate
from veilway_files import InputError

from veilway_platform.locate.documents import RadioMap, ReferencePoint, Units
from veilway_platform.locate.surveys.cells import WEAKEST_DBM, Place
from veilway_platform.locate.surveys.geometry import square_of
from veilway_platform.locate.surveys.scans import Scans


@dataclass(frozen=True)
class Mapped:
    document: RadioMap
    compiled: locate.RadioMap
    groups: list[list[int]]
    """The survey scans that went into each reference point."""


def group_by_square(survey: Scans, units: Units, grid: float | None) -> list[list[int]]:
    """The scans at each place, or in each square of `grid` metres, that heard something."""
    groups, origin = defaultdict(list), survey.origin
    for index, place in enumerate(survey.places):
        if survey.readings[index]:
            groups[square_of(place, origin, units, grid) if grid else place].append(index)
    return list(groups.values())


def group_by_place(survey: Scans, units: Units, grid: float | None) -> dict[Place, list[int]]:
    """Each group at its centre. Those are sorted, so the order of rows changes nothing."""
    groups = group_by_square(survey, units, grid)
    if len(groups) > locate.MAX_REFERENCE_POINTS:
        raise InputError(
            f"{survey.path} has {len(groups):,} distinct places, and a venue takes "
            f"{locate.MAX_REFERENCE_POINTS:,}: merge near ones with --grid METRES"
        )
    centred = {centre([survey.places[index] for index in group]): group for group in groups}
    return {place: centred[place] for place in sorted(centred, key=_order)}


def strongest(survey: Scans, groups: dict[Place, list[int]], count: int) -> list[int]:
    """The `count` access points with the most signal over all places, in the survey's order."""
    weights: Counter[int] = Counter()
    if count < len(survey.names):
        for group in groups.values():
            for index in group:
                for column, dbm in survey.readings[index].items():
                    weights[column] += round(1_000 * (dbm - WEAKEST_DBM) ** 1.5 / len(group))
    return sorted(sorted(range(len(survey.names)), key=lambda column: -weights[column])[:count])


def build_map(
    survey: Scans, groups: dict[Place, list[int]], columns: list[int], neighbours: int, units: Units
) -> Mapped:
    positions = {column: position for position, column in enumerate(columns)}
    points: list[ReferencePoint] = []
    kept: list[list[int]] = []
    for place, group in groups.items():
        heard = (pair for index in group for pair in survey.readings[index].items())
        fingerprint = locate.encode(
            [(positions[column], dbm) for column, dbm in heard if column in positions]
        )
        if fingerprint:
            kept.append(group)
            points.append(
                ReferencePoint(
                    **place._asdict(),
                    columns=[column for column, _ in fingerprint],
                    values=[value for _, value in fingerprint],
                )
            )
    if not points:
        raise InputError(f"no scan in {survey.path} hears an access point")
    names = [survey.names[column] for column in columns]
    document = RadioMap(
        access_points=names, reference_points=points, neighbours=neighbours, units=units
    )
    return Mapped(document, document.compile(), kept)


def centre(places: list[Place]) -> Place:
    if len(set(places)) == 1:
        return places[0]
    x, y = map(statistics.fmean, zip(*(place[:2] for place in places), strict=True))
    return places[0]._replace(x=x, y=y)


def _order(place: Place) -> tuple[float, float, str, str]:
    return place.x, place.y, place.floor or "", place.building or ""
