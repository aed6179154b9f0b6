"""The audit trail."""

import csv
import io
import json
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from pydantic_core import to_json
from veilway_files.formulas import escape
from veilway_platform.documents import AuditEvent, AuditQuery, Name, Scope
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.audit import Page

from veilway_gateway.access import Caller, KeyHolder, platform_of

router = APIRouter(tags=["audit"])


class TrailQuery(AuditQuery):
    tenant: Name | None = Field(
        None, description="For the administrator, this includes deleted tenants of that name"
    )
    form: Literal["json", "csv"] = Field("json", alias="format")


@router.get(
    "/audit", response_model=list[AuditEvent], responses={200: {"content": {"text/csv": {}}}}
)
def get_audit(
    request: Request, caller: KeyHolder, wanted: Annotated[TrailQuery, Query()]
) -> Response:
    """Who changed what and when, newest first. While there is more, `Link` names the next page.

    An administrator who names no tenant gets every tenant's events, and the platform's own.
    """
    page = read_trail(request, caller, wanted)
    headers = {}
    if page.has_more:
        following = request.url.include_query_params(before=page.events[-1].id)
        headers["Link"] = f'<?{following.query}>; rel="next"'
    if wanted.form == "csv":
        return Response(events_as_csv(page.events), headers=headers, media_type="text/csv")
    return Response(to_json(page.events), headers=headers, media_type="application/json")


def read_trail(request: Request, caller: Caller, wanted: TrailQuery) -> Page:
    caller.require(Scope.KEYS)
    trail = platform_of(request).store.audit
    if caller.tenant is None:
        return trail.for_administrator(wanted.tenant, wanted)
    if wanted.tenant not in (None, caller.tenant):
        raise ProblemError(Code.FORBIDDEN, "the key belongs to another tenant")
    return trail.for_tenant(caller.tenant, wanted)


def events_as_csv(events: list[AuditEvent]) -> str:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(AuditEvent.model_fields)
    for event in events:
        cells = event.model_dump(mode="json") | {"details": json.dumps(event.details)}
        writer.writerow(escape(str(cell or "")) for cell in cells.values())
    return table.getvalue()
