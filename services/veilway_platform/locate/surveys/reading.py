"""Reads a survey or a file of scans, whichever layout it has."""

from itertools import islice
from pathlib import Path

from veilway_core.locate import identifier
from veilway_files import InputError
from veilway_files.table import Table, open_table
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_IDENTIFIER_LENGTH
from veilway_platform.locate.surveys.cells import Place, Places
from veilway_platform.locate.surveys.columns import (
    ReadOptions,
    find_roles,
    has_roles,
    is_access_point,
    require_named,
    walk_of,
)
from veilway_platform.locate.surveys.identifiers import rename, rename_as
from veilway_platform.locate.surveys.long import read_long
from veilway_platform.locate.surveys.scans import MAX_SCANS, Scans
from veilway_platform.locate.surveys.wide import read_wide


def read_scans(path: Path, coordinates: Path | None, options: ReadOptions) -> Scans:
    """`coordinates` holds a row for each of the scans, if they have no places of their own."""
    places, walks = _read_places(coordinates, options) if coordinates else (None, [])
    with open_table(path, options.decimal_mark, options.remembered.decimal_mark) as table:
        is_long = _name_columns(table, options)
        roles = find_roles(table, options, is_long=is_long) if table.has_header else {}
        if ("x" in roles) != ("y" in roles):
            missing = "y" if "x" in roles else "x"
            raise InputError(f"{path} has no {missing} column: name it with --{missing}-column")
        if "x" in roles:
            require_named(table, options, roles)
        if is_long:
            scans = read_long(table, roles, options)
        else:
            scans = read_wide(table, roles, options, len(places) if places else None)
    if not scans.readings:
        raise InputError(f"{path} has a header and no scans")
    if places is not None:
        if len(places) != len(scans.readings):
            raise InputError(
                f"{path} has {len(scans.readings):,} scans and {coordinates} has "
                f"{len(places):,} positions: they are matched by row"
            )
        scans.places, scans.walks = places, walks or scans.walks
    if options.access_points:
        rename(scans, options.access_points)
    else:
        rename_as(scans, options.remembered.identifiers)
    _check_names(scans)
    return scans


def require_places(scans: Scans, option: str) -> None:
    if not scans.places:
        others = f" (its other columns are {some(scans.ignored)})" if scans.ignored else ""
        raise InputError(
            f"{scans.path} has no positions{others}: name their columns with --x-column and "
            f"--y-column, or their file with {option}"
        )


def require_match(scans: Scans, access_points: list[str]) -> None:
    if {*map(identifier, scans.names)}.isdisjoint(map(identifier, access_points)):
        raise InputError(
            f"{scans.path} has {some(scans.names, 2)}, and the map has {some(access_points, 2)}: "
            "none is in both, so map one to the other with --access-points"
        )


def require_same_width(survey: Scans, scans: Scans) -> None:
    if survey.widths and scans.widths and not set(survey.widths) & set(scans.widths):
        raise InputError(
            f"{survey.path} has {len(survey.names):,} columns and {scans.path} has "
            f"{len(scans.names):,}: with no header, they are matched by position"
        )


def _name_columns(table: Table, options: ReadOptions) -> bool:
    """Finds where the data starts, and returns whether the table is a long one."""
    if table.find_header(lambda names: has_roles(names, options, "id", "signal")):
        return True
    if {"id", "signal"} & options.columns.keys():
        raise InputError(f"{table.path} lacks the columns for --id-column and --signal-column")

    def is_wide(names: list[str]) -> bool:
        return has_roles(names, options, "x", "y") or sum(map(is_access_point, names)) > 1

    if not (table.find_header(is_wide) or table.find_numbers()):
        raise InputError(
            f"{table.path} has no header that is recognised: name its columns with --x-column "
            "and --y-column, and for a long table --id-column and --signal-column"
        )
    return False


def _read_places(path: Path, options: ReadOptions) -> tuple[list[Place], list[str]]:
    """Each row's place, and its walk if the file names any."""
    with open_table(path, options.decimal_mark, options.remembered.decimal_mark) as table:
        if not table.find_header(
            lambda names: has_roles(names, options, "x", "y") and not names[0].isdigit()
        ):
            table.find_numbers()
        roles = find_roles(table, options, is_long=False)
        require_named(table, options, roles)
        if not table.has_header:
            free = [column for column in range(len(table.names)) if column not in roles.values()]
            roles |= dict(
                zip([role for role in Place._fields if role not in roles], free, strict=False)
            )
        if not {"x", "y"} <= roles.keys():
            raise InputError(
                f"{path} has no x and y columns: name them with --x-column and --y-column"
            )
        reader, places, walks = Places(table, roles), [], []
        for row in islice(table.rows(), MAX_SCANS + 1):
            places.append(reader.read(row))
            walks += walk_of(row, roles)
        return places, walks


def _check_names(scans: Scans) -> None:
    seen = set()
    for name in scans.names:
        if len(name) > MAX_IDENTIFIER_LENGTH or not name.isprintable():
            limit = f"plain text of up to {MAX_IDENTIFIER_LENGTH} characters"
            raise InputError(f"{scans.path}: the access point {name[:40]!r} is not {limit}")
        if identifier(name) in seen:
            raise InputError(f"{scans.path}: two columns stand for the access point {name}")
        seen.add(identifier(name))
