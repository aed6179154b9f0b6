"""Each venue's site and kept surveys. Neither touches the map's version, so stock stays good."""

import hashlib
import secrets
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, Row, Table, func, select
from veilway_core import locate
from veilway_files import InputError

from veilway_platform.locate.documents import KeptSurvey, Site
from veilway_platform.locate.site.compiling import CompiledSite, compile_site
from veilway_platform.locate.store.rows import (
    DIRECTORY,
    drop_old_surveys,
    lock_venue,
    missing,
    named,
)
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.audit import record_event
from veilway_platform.store.database import Database
from veilway_platform.store.schema import sites, surveys, venues

_VERSION = func.coalesce(sites.c.version, "0").label("site_version")
_IS_CURRENT_SURVEY = (
    (surveys.c.tenant == venues.c.tenant)
    & (surveys.c.venue == venues.c.name)
    & (surveys.c.map_version == venues.c.version)
)
# One statement reads all three, so they are of one moment.
_JOINED = venues.outerjoin(sites).outerjoin(surveys, _IS_CURRENT_SURVEY)


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, tenant: str, name: str, site: Site, over: str | None = None) -> None:
        """`over` is the version that `site` was made from, if no later change may be lost."""
        try:
            compiled = compile_site(site, self._read(tenant, name, venues.c.units).units)
        except InputError as error:
            raise ProblemError(Code.INVALID, str(error)) from error
        version = select(_VERSION).select_from(_JOINED).where(named(tenant, name))
        with self._database.write() as connection:
            lock_venue(connection, tenant, name)
            if over is not None and connection.scalar(version) != over:
                raise ProblemError(Code.STALE_MAP, f"{name} has just changed: try again")
            self.write_site(connection, tenant, name, compiled, len(site.floors))

    def write_site(
        self, connection: Connection, tenant: str, name: str, compiled: CompiledSite, floors: int
    ) -> None:
        """The venue must be locked."""
        digest = hashlib.sha256(compiled.plans).hexdigest() if compiled.plans else None
        self._new_version(connection, tenant, name, plans_digest=digest, **compiled._asdict())
        record_event(connection, tenant, "venue.site", name, floors=floors)

    def put_survey(self, tenant: str, name: str, survey: KeptSurvey) -> None:
        with self._database.write() as connection:
            self.write_survey(connection, tenant, name, survey)

    def write_survey(
        self, connection: Connection, tenant: str, name: str, survey: KeptSurvey
    ) -> None:
        version = bytes.fromhex(survey.version)
        row = {
            "tenant": tenant,
            "venue": name,
            "map_version": version,
            "expected_error_m": survey.expected_error_m,
            "point_errors_m": to_json(survey.point_errors_m),
            "radius": to_json(survey.radius) if survey.radius else None,
            "options": to_json(survey.options),
            "scans": survey.scans,
        }
        if lock_venue(connection, tenant, name).version != version:
            raise ProblemError(Code.STALE_MAP, f"the survey is not of {name}'s current map")
        self._upsert(connection, surveys, row)
        drop_old_surveys(connection, tenant, name)
        self._new_version(connection, tenant, name)
        record_event(connection, tenant, "venue.survey", name, version=survey.version)

    def survey(self, tenant: str, name: str, *, with_scans: bool) -> KeptSurvey | None:
        columns = (column for column in surveys.c if with_scans or column.name != "scans")
        row = self._read(tenant, name, *columns)
        if row.map_version is None:
            return None
        return KeptSurvey(
            version=row.map_version.hex(),
            options=from_json(row.options),
            expected_error_m=row.expected_error_m,
            point_errors_m=from_json(row.point_errors_m or b"[]"),
            radius=from_json(row.radius) if row.radius else None,
            scans=row.scans if with_scans else None,
        )

    def document(self, tenant: str, name: str) -> bytes:
        """The JSON of a `Site`."""
        return self._read(tenant, name, sites.c.document).document or to_json(Site())

    def plans(self, tenant: str, name: str) -> bytes:
        """The JSON of a list of `FloorPlan`."""
        return self._read(tenant, name, sites.c.plans).plans or b"[]"

    def version(self, tenant: str, name: str) -> str:
        return str(self._read(tenant, name, _VERSION).site_version)

    def tag(self, tenant: str, name: str) -> str:
        """Changes whenever `layout` does."""
        return _tag(self._read(tenant, name, venues.c.version, _VERSION))

    def layout(self, tenant: str, name: str, *, with_directory: bool) -> tuple[str, bytes]:
        """The tag, and the map's layout followed by what devices get of the site."""
        of_map = (*venues.c["version", "units", "layout"], DIRECTORY, surveys.c.radius)
        row = self._read(tenant, name, *of_map, _VERSION, *sites.c["plans_digest", "floors"])
        trailer = (row.directory or locate.no_directory()) if with_directory else b""
        # The floors may be megabytes of JSON, which need not be parsed again.
        site = b'{"version":%b,"units":%b,"radius":%b,"plans":%b,"floors":%b}' % (
            to_json(row.site_version),
            to_json(row.units),
            row.radius or b"null",
            to_json(row.plans_digest),
            row.floors or b"[]",
        )
        return _tag(row), row.layout + trailer + site

    def _read(self, tenant: str, name: str, *columns: ColumnElement[Any]) -> Row[Any]:
        query = select(*columns).select_from(_JOINED).where(named(tenant, name))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise missing(name)
        return row

    def _new_version(
        self, connection: Connection, tenant: str, name: str, **changes: object
    ) -> None:
        row = {"tenant": tenant, "venue": name, "version": secrets.token_hex(8), **changes}
        self._upsert(connection, sites, row)

    def _upsert(self, connection: Connection, table: Table, row: dict[str, Any]) -> None:
        insert = self._database.insert(table).values(row)
        changes = {name: insert.excluded[name] for name in row if not table.c[name].primary_key}
        key = list(table.primary_key)
        connection.execute(insert.on_conflict_do_update(index_elements=key, set_=changes))


def _tag(row: Row[Any]) -> str:
    return f"{row.version.hex()}-{row.site_version}"
