"""Imports that wait for an operator's word. Any gateway can show or confirm what another began."""

import secrets
import time
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, func, select

from veilway_platform.locate.documents import KeptSurvey, Protocol, RadioMap, Site
from veilway_platform.locate.site.compiling import compile_site
from veilway_platform.locate.store.rows import lock_venue
from veilway_platform.locate.store.sites import Sites
from veilway_platform.locate.store.venues import Venues
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import drafts, owned

MAX_DRAFTS = 20

INTERRUPTED = "the gateway that ran this import stopped: upload the survey again"

# The gateway that runs an import notes its progress every second or so.
_SILENCE_SECONDS = 60


class Headline(BaseModel):
    protocol: Protocol
    reference_points: int
    access_points: int
    expected_error_m: float | None


class DraftReport(BaseModel):
    """It has either a refusal or a headline."""

    lines: list[str] = []
    warnings: list[str] = []
    refusal: str | None = None
    headline: Headline | None = None


class Draft(BaseModel):
    id: str
    venue: str
    old_version: str | None
    """That of the map which the report compares with."""
    form: dict[str, str]
    """What the operator typed."""
    created_at: int
    progress: float | None
    """From 0 to 1. None while it waits its turn."""
    report: DraftReport | None
    """None while it runs."""


class DraftContent(NamedTuple):
    """The JSON of a `RadioMap`, of its `KeptSurvey`, and of any new `Site`."""

    map: bytes
    survey: bytes
    site: bytes | None


_DESCRIBED = select(*drafts.c[*Draft.model_fields, "heard_at"])


class Drafts:
    def __init__(self, database: Database, venues: Venues, sites: Sites) -> None:
        self._database = database
        self._venues = venues
        self._sites = sites

    def require_room(self, tenant: str) -> None:
        with self._database.read() as connection:
            count = connection.scalar(select(func.count()).where(owned(drafts, tenant)))
        if (count or 0) >= MAX_DRAFTS:
            detail = f"{MAX_DRAFTS} imports are waiting for you: confirm or discard one first"
            raise ProblemError(Code.QUOTA_EXCEEDED, detail)

    def open(self, tenant: str, venue: str, form: dict[str, str]) -> str:
        """Returns its id."""
        draft_id, now = secrets.token_hex(16), int(time.time())
        row = {"id": draft_id, "tenant": tenant, "venue": venue, "form": form}
        with self._database.write() as connection:
            connection.execute(drafts.insert().values(**row, created_at=now, heard_at=now))
        return draft_id

    def note_progress(self, tenant: str, draft_id: str, progress: float | None) -> bool:
        """Returns whether the draft is still wanted."""
        return self._update(tenant, draft_id, progress=progress, heard_at=int(time.time()))

    def finish(
        self,
        tenant: str,
        draft_id: str,
        report: DraftReport,
        content: DraftContent | None = None,
        old_version: str | None = None,
    ) -> None:
        parts = content._asdict() if content else {}
        self._update(tenant, draft_id, report=report.model_dump(), old_version=old_version, **parts)

    def get(self, tenant: str, draft_id: str) -> Draft:
        with self._database.read() as connection:
            row = connection.execute(_DESCRIBED.where(_named(tenant, draft_id))).first()
        if row is None:
            raise _missing()
        return _document(row)

    def all(self, tenant: str) -> list[Draft]:
        query = _DESCRIBED.where(owned(drafts, tenant)).order_by(drafts.c.created_at.desc())
        with self._database.read() as connection:
            return [_document(row) for row in connection.execute(query)]

    def confirm(self, tenant: str, draft_id: str) -> None:
        """Stores all of it or nothing, and only over the map that its report compares with."""
        # In this order, as a draft gets its old version together with its content.
        content = self._content(tenant, draft_id)
        draft = self.get(tenant, draft_id)
        name, radio_map = draft.venue, RadioMap.model_validate_json(content.map)
        values = self._venues.compile(tenant, name, radio_map)
        survey = KeptSurvey.model_validate_json(content.survey)
        site = Site.model_validate_json(content.site) if content.site else None
        compiled = site and compile_site(site, radio_map.units)
        with self._database.write() as connection:
            _delete(connection, tenant, draft_id)
            replaced = self._venues.write_map(connection, tenant, name, values)
            if (replaced and replaced.hex()) != draft.old_version:
                detail = f"{name} has changed since this report was made: upload the survey again"
                raise ProblemError(Code.STALE_MAP, detail)
            survey.version = lock_venue(connection, tenant, name).version.hex()
            self._sites.write_survey(connection, tenant, name, survey)
            if site and compiled:
                self._sites.write_site(connection, tenant, name, compiled, len(site.floors))

    def discard(self, tenant: str, draft_id: str) -> None:
        with self._database.write() as connection:
            _delete(connection, tenant, draft_id)

    def _content(self, tenant: str, draft_id: str) -> DraftContent:
        query = select(*drafts.c[DraftContent._fields]).where(_named(tenant, draft_id))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise _missing()
        if row.map is None:
            raise ProblemError(Code.INVALID, "this import has made no map")
        return DraftContent._make(row)

    def _update(self, tenant: str, draft_id: str, **values: object) -> bool:
        update = drafts.update().where(_named(tenant, draft_id)).values(values)
        with self._database.write() as connection:
            return bool(connection.execute(update).rowcount)


def _delete(connection: Connection, tenant: str, draft_id: str) -> None:
    if not connection.execute(drafts.delete().where(_named(tenant, draft_id))).rowcount:
        raise _missing()


def _document(row: Row[Any]) -> Draft:
    is_silent = row.heard_at < time.time() - _SILENCE_SECONDS
    report = row.report or (DraftReport(refusal=INTERRUPTED) if is_silent else None)
    return Draft.model_validate({**row._mapping, "report": report})


def _named(tenant: str, draft_id: str) -> ColumnElement[bool]:
    return owned(drafts, tenant) & (drafts.c.id == draft_id)


def _missing() -> ProblemError:
    detail = "there is no such import: it was confirmed or discarded, or is over a day old"
    return ProblemError(Code.NOT_FOUND, detail)
