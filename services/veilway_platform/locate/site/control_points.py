"""Reads a table of control points."""

from collections import defaultdict
from collections.abc import Collection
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


class ControlPoints(NamedTuple):
    by_floor: dict[FloorId, list[ControlPoint]]
    guesses: list[str]


def read_control_points(path: Path, floors: Collection[FloorId]) -> ControlPoints:
    """Every floor's points fit a frame. `floors` are the map's."""
    by_floor: dict[FloorId, dict[str, ControlPoint]] = defaultdict(dict)
    with open_table(path) as table:
        columns = _find_columns(table)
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
    guesses = []
    if "floor" not in columns and len(by_floor) > 1:
        scope = " of their building" if "building" in columns else ""
        guesses.append(f"{path} has no floor column, so its points are for every floor{scope}.")
    return ControlPoints({one: list(points.values()) for one, points in by_floor.items()}, guesses)


def _candidates(names: list[str], role: str) -> list[int]:
    return [index for index, name in enumerate(names) if plain(name) in _USUAL[role].split()]


def _find_columns(table: Table) -> dict[str, int]:
    wanted = "control points take the columns x, y, longitude and latitude, and perhaps floor"
    if not (
        table.find_header(lambda names: all(_candidates(names, role) for role in _NUMBERS))
        or table.find_header(lambda names: any(_candidates(names, role) for role in _NUMBERS))
    ):
        raise InputError(f"{table.path} has no header: {wanted}")
    columns = {}
    for role in _USUAL:
        found = _candidates(table.names, role)
        if len(found) > 1:
            rivals = some([table.names[index] for index in found])
            raise InputError(f"{table.path}: {rivals} could each be {role}: keep one of them")
        if found:
            columns[role] = found[0]
        elif role in _NUMBERS:
            raise InputError(f"{table.path} has no {role}, only {some(table.names)}: {wanted}")
    return columns


def _number(table: Table, row: Row, column: int) -> float:
    try:
        value = table.number(row, column)
    except InputError:
        raise table.fault(row, column, "can be read two ways: use one decimal mark") from None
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
