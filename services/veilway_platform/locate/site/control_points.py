"""Reads a table of control points."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError
from veilway_files.formulas import unescape
from veilway_files.table import Row, Table, open_table, plain
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_CONTROL_POINTS, MAX_COORDINATE, ControlPoint
from veilway_platform.locate.site.frames import fit_frame
from veilway_platform.locate.site.labels import (
    FloorId,
    about,
    find_floor,
    matching,
    no_such_floor,
    only_one,
)

_USUAL = {
    "x": "x xm posx xpos xcoord coordx xcoordinate localx easting",
    "y": "y ym posy ypos ycoord coordy ycoordinate localy northing",
    "longitude": "longitude lon lng long longitudedeg londeg",
    "latitude": "latitude lat latitudedeg latdeg",
    "floor": "floor floorid floornumber floorname storey story level",
    "building": "building buildingid buildingname",
}
_NUMBERS = ("x", "y", "longitude", "latitude")
ROLES = tuple(_USUAL)


class TableFormat(NamedTuple):
    """None stands for an option that was not given."""

    decimal_mark: str | None = None
    encoding: str | None = None
    separator: str | None = None


class ControlPoints(NamedTuple):
    by_floor: dict[FloorId, list[ControlPoint]]
    guesses: list[str]


def read_control_points(
    path: Path, floors: Collection[FloorId], named: Mapping[str, str], form: TableFormat
) -> ControlPoints:
    """Every floor's points fit a frame. `floors` are the map's, and `named` columns by role."""
    by_floor: dict[FloorId, dict[str, ControlPoint]] = defaultdict(dict)
    with open_table(
        path, form.decimal_mark, encoding=form.encoding, separator=form.separator, is_short=True
    ) as table:
        columns = _find_columns(table, named)
        for row in table.rows():
            point = ControlPoint(**{role: _number(table, row, columns[role]) for role in _NUMBERS})
            with about(f"{path}, row {row.number}"):
                for floor_id in _floors_of(row, columns, floors):
                    by_floor[floor_id][f"row {row.number}"] = point
                    if len(by_floor[floor_id]) > MAX_CONTROL_POINTS:
                        raise InputError(f"a floor may have {MAX_CONTROL_POINTS} control points")
    if not by_floor:
        raise InputError(f"{path} has no control points below its header")
    for floor_id, points in by_floor.items():
        with about(f"{path}, {floor_id}"):
            fit_frame(list(points.values()), list(points))
    ignored = [name for at, name in enumerate(table.names) if name and at not in columns.values()]
    guesses = table.report(columns, [f"Ignored these columns: {some(ignored)}."] if ignored else [])
    if "floor" not in columns and len(by_floor) > 1:
        scope = " of their building" if "building" in columns else ""
        guesses.append(f"{path} has no floor column, so its points are for every floor{scope}.")
    return ControlPoints({one: list(points.values()) for one, points in by_floor.items()}, guesses)


def _candidates(names: list[str], role: str, named: Mapping[str, str]) -> list[int]:
    if wanted := named.get(role):
        exact = [at for at, name in enumerate(names) if name.casefold() == wanted.casefold()]
        return exact or [at for at, name in enumerate(names) if plain(name) == plain(wanted) != ""]
    usual = set(_USUAL[role].split()) - {*map(plain, named.values())}
    return [at for at, name in enumerate(names) if plain(name) in usual]


def _find_columns(table: Table, named: Mapping[str, str]) -> dict[str, int]:
    def found_in(names: list[str]) -> list[list[int]]:
        return [_candidates(names, role, named) for role in _NUMBERS]

    if not (
        table.find_header(lambda names: all(found_in(names)))
        or table.find_header(lambda names: any(found_in(names)))
    ):
        raise InputError(
            f"{table.path} has no header with x, y, longitude and latitude: add one, or name its "
            "columns with --control-point-column ROLE=NAME"
        )
    columns = {}
    for role in _USUAL:
        found = _candidates(table.names, role, named)
        advice = f"name it with --control-point-column {role}=NAME"
        if len(found) > 1:
            rivals = some([table.names[index] for index in found])
            raise InputError(f"{table.path}: {rivals} could each be {role}: {advice}")
        if found:
            columns[role] = found[0]
        elif role in _NUMBERS or named.get(role, "none").casefold() != "none":
            raise InputError(f"{table.path} has no {role}, only {some(table.names)}: {advice}")
    return columns


def _number(table: Table, row: Row, column: int) -> float:
    value = table.number(row, column)
    if value is None:
        raise table.fault(row, column, "is not a decimal number")
    if abs(value) > MAX_COORDINATE:
        raise table.fault(row, column, "is too large")
    return value


def _floors_of(row: Row, columns: dict[str, int], floors: Collection[FloorId]) -> list[FloorId]:
    floor, building = (
        unescape(row.cells[columns[role]].strip()) if role in columns else None
        for role in ("floor", "building")
    )
    if not any(one.building for one in floors):
        building = None
    found = matching(floors, floor, building)
    label = FloorId(floor, building).label
    if floor is None:
        if not found:
            raise no_such_floor(floors, label)
        return found
    if not found and "" in (floor, building):
        raise InputError(f"its {'building' if floor else 'floor'} is empty")
    return [find_floor(floors, floor) if building is None else only_one(found, floors, label)]
