"""Reads a survey or a file of scans, whichever layout it has."""

from pathlib import Path

from veilway_core.locate import identifier, padded_identifier
from veilway_files import InputError
from veilway_files.table import Table
from veilway_files.wording import some

from veilway_platform.locate.documents import MAX_IDENTIFIER_LENGTH
from veilway_platform.locate.surveys.columns import (
    ReadOptions,
    find_roles,
    has_roles,
    is_access_point,
    require_named,
)
from veilway_platform.locate.surveys.coordinates import check_heights, read_coordinates
from veilway_platform.locate.surveys.identifiers import rename, rename_as
from veilway_platform.locate.surveys.long import read_long
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.spellings import drop_placeholders, merge_bssids
from veilway_platform.locate.surveys.wide import read_wide


def read_scans(path: Path, coordinates: Path | None, options: ReadOptions) -> Scans:
    """`coordinates` holds a row for each of the scans, if they have no places of their own."""
    placed = read_coordinates(coordinates, options) if coordinates else None
    with options.open(path) as table:
        is_long = _name_columns(table, options)
        roles = find_roles(table, options, is_long=is_long) if table.has_header else {}
        if ("x" in roles) != ("y" in roles):
            missing = "y" if "x" in roles else "x"
            raise InputError(f"{path} has no {missing} column: name it with --{missing}-column")
        if is_long:
            scans = read_long(table, roles, options)
        else:
            if "x" in roles:
                require_named(table, options, roles)
            scans = read_wide(table, roles, options, len(placed.places) if placed else None)
    if not scans.readings:
        raise InputError(f"{path} has a header and no scans")
    if placed is None:
        check_heights(table, roles, options, scans.places)
    else:
        _place(scans, placed)
    if options.access_points:
        rename(scans, options.access_points, options)
    else:
        rename_as(scans, options.remembered.identifiers)
    drop_placeholders(scans)
    _check_names(scans)
    if options.merge_bssids:
        merge_bssids(scans)
    return scans


def require_places(scans: Scans, option: str) -> None:
    if not scans.places:
        others = f" (its other columns are {some(scans.ignored)})" if scans.ignored else ""
        raise InputError(
            f"{scans.path} has no positions{others}: name their columns with --x-column and "
            f"--y-column, or their file with {option}"
        )


def require_match(scans: Scans, access_points: list[str]) -> None:
    if {*map(padded_identifier, scans.names)}.isdisjoint(map(padded_identifier, access_points)):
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


def _place(scans: Scans, placed: Scans) -> None:
    if len(placed.places) != len(scans.readings):
        raise InputError(
            f"{scans.path} has {len(scans.readings):,} scans and {placed.path} has "
            f"{len(placed.places):,} positions: they are matched by row"
        )
    scans.places, scans.walks, scans.axes = placed.places, placed.walks or scans.walks, []
    scans.add_notes(placed)


def _check_names(scans: Scans) -> None:
    if not scans.names:
        raise InputError(f"{scans.path}: no column names an access point")
    seen = set()
    for name in scans.names:
        if len(name) > MAX_IDENTIFIER_LENGTH or not name.isprintable():
            limit = f"plain text of up to {MAX_IDENTIFIER_LENGTH} characters"
            raise InputError(f"{scans.path}: the access point {name[:40]!r} is not {limit}")
        if identifier(name) in seen:
            raise InputError(f"{scans.path}: two columns stand for the access point {name}")
        seen.add(identifier(name))
