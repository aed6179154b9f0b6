"""`--coordinates`: a row for each scan of another file."""

from itertools import islice
from pathlib import Path

from veilway_files import InputError, numbers
from veilway_files.delimited import used_width
from veilway_files.table import Table

from veilway_platform.locate.surveys.cells import Place, Places
from veilway_platform.locate.surveys.columns import (
    ReadOptions,
    find_roles,
    has_roles,
    require_named,
    walk_of,
)
from veilway_platform.locate.surveys.describing import describe
from veilway_platform.locate.surveys.scans import MAX_SCANS, Scans

_ADVICE = (
    "name them with --x-column, --y-column, --floor-column and --building-column, "
    "each a number from 1 or none"
)

# With more floors than this, and few places on each, a column holds heights or something else.
_FEW_FLOORS = 10


def read_coordinates(path: Path, options: ReadOptions) -> Scans:
    """Each row's place, and its walk if the file names any. There are no readings."""
    with options.open(path) as table:
        if not table.find_header(
            lambda names: has_roles(names, options, "x", "y") and not numbers.readings(names[0])
        ):
            table.find_numbers()
        roles = find_roles(table, options, is_long=False)
        require_named(table, options, roles)
        guessed = {} if table.has_header else _by_position(table, roles, options)
        roles |= guessed
        if not {"x", "y"} <= roles.keys():
            raise InputError(
                f"{path} has no x and y columns: name them with --x-column and --y-column"
            )
        reader, scans = Places(table, roles), Scans(path, [])
        for row in islice(table.rows(), MAX_SCANS + 1):
            scans.places.append(reader.read(row))
            scans.walks += walk_of(row, roles)
        if doubt := _doubt(scans.places, guessed):
            raise InputError(f"{path} has no header, and {doubt}: {_ADVICE}")
        check_heights(table, roles, options, scans.places)
        scans.ignored = [
            name
            for column, name in enumerate(table.names)
            if name and table.has_header and column not in roles.values()
        ]
        describe(scans, table, roles)
        return scans


def check_heights(
    table: Table, roles: dict[str, int], options: ReadOptions, places: list[Place]
) -> None:
    """A column that nobody named may be taken for the floor, and hold measured heights."""
    if "floor" not in roles or options.names("floor"):
        return
    floors = {place.floor for place in places}
    fractions = sum("." in (floor or "") for floor in floors)
    if fractions > _FEW_FLOORS and 2 * len(floors) > len(set(places)):
        raise InputError(
            f"{table.path}: column {table.names[roles['floor']][:40]} would make {len(floors):,} "
            "floors of a place or two each: name the floor with --floor-column, which may be none"
        )


def _by_position(table: Table, named: dict[str, int], options: ReadOptions) -> dict[str, int]:
    """The columns that no option names are x, y, floor and building, if they are no more."""
    width = max((used_width(row.cells[: len(table.names)]) for row in table.head), default=0)
    free = [column for column in range(len(table.names)) if column not in named.values()]
    wanted = [role for role in Place._fields if role not in named and not options.lacks(role)]
    if options.lacks("floor"):
        wanted = [role for role in wanted if role != "building"]
    if sum(column < width for column in free) > len(wanted) and {"floor", "building"} & {*wanted}:
        raise InputError(f"{table.path} has {width} columns and no header: {_ADVICE}")
    return dict(zip(wanted, free, strict=False))


def _doubt(places: list[Place], guessed: dict[str, int]) -> str | None:
    """What speaks against the `guessed` columns."""
    floors, buildings = {place.floor for place in places}, {place.building for place in places}
    is_counter = len(places) > 2 and all(
        place.x == places[0].x + index for index, place in enumerate(places)
    )
    if "floor" in guessed and 2 * len(floors) > len(set(places)) + 1:
        if "x" in guessed and is_counter:
            return f"column {guessed['x'] + 1} seems to number its rows"
        if len(floors) > _FEW_FLOORS:
            return f"column {guessed['floor'] + 1} would give most places a floor of their own"
    is_numeric = all(numbers.readings(label or "") for label in floors | buildings)
    # Buildings share floors, such as the ground floor. Floors share no heights.
    share_none = len({place[2:] for place in places}) == len(floors)
    if "building" in guessed and is_numeric and len(buildings) > 1 and share_none:
        return "its columns may as well hold a height and a floor as a floor and a building"
    return None
