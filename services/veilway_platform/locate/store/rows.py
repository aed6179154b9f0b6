"""What the queries of maps and of sites share."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, case, select, union

from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.schema import owned, previous_maps, surveys, venues

IS_TILED = venues.c.tiled_version == venues.c.version
DIRECTORY = case((IS_TILED, venues.c.directory)).label("directory")


def named(tenant: str, name: str) -> ColumnElement[bool]:
    return owned(venues, tenant) & (venues.c.name == name)


def of_venue(table: Table, tenant: str, name: str) -> ColumnElement[bool]:
    return owned(table, tenant) & (table.c.venue == name)


def missing(name: str) -> ProblemError:
    return ProblemError(Code.NOT_FOUND, f"there is no venue called {name}")


def lock_venue(connection: Connection, tenant: str, name: str) -> Row[Any]:
    """Its map's version and units, which hold until the transaction ends.

    This writes, since SQLite has no `FOR UPDATE`.
    """
    touch = venues.update().where(named(tenant, name)).values(version=venues.c.version)
    row = connection.execute(touch.returning(venues.c.version, venues.c.units)).first()
    if row is None:
        raise missing(name)
    return row


def drop_old_surveys(connection: Connection, tenant: str, name: str) -> None:
    """Leaves those of the current map and the previous one."""
    kept = union(
        select(venues.c.version).where(named(tenant, name)),
        select(previous_maps.c.version).where(of_venue(previous_maps, tenant, name)),
    )
    is_old = surveys.c.map_version.not_in(kept)
    connection.execute(surveys.delete().where(of_venue(surveys, tenant, name), is_old))
