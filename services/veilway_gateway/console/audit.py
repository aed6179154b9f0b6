"""The audit trail: a tenant's, or for the administrator the whole platform's."""

from typing import Annotated

from fastapi import APIRouter, Response
from veilway_platform.documents import Scope

from veilway_gateway.audit import TrailQuery, events_as_csv, read_trail
from veilway_gateway.console.forms import parse, typed
from veilway_gateway.console.rendering import download
from veilway_gateway.console.visits import Visit, visiting

router = APIRouter(prefix="/audit")

_Visit = Annotated[Visit, visiting(Scope.KEYS)]


@router.get("")
def audit_page(visit: _Visit) -> Response:
    fields = visit.request.query_params
    wanted = parse(TrailQuery, fields)
    page = read_trail(visit.request, visit.caller, wanted)
    if wanted.form == "csv":
        return download(events_as_csv(page.events), "text/csv", "audit.csv")
    return visit.page("audit.html", page=page, typed=typed(fields))
