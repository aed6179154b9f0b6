"""Operators' keys and providers' tokens."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from starlette.datastructures import FormData
from veilway_platform.documents import NewKey, Scope

from veilway_gateway import keys
from veilway_gateway.access import PathName
from veilway_gateway.console.forms import parse
from veilway_gateway.console.visits import Visit, visiting

router = APIRouter(prefix="/keys")

_Visit = Annotated[Visit, visiting(Scope.KEYS)]


class _Lifetime(BaseModel):
    days: int | None = Field(None, ge=1, le=36_500)


@router.get("")
def keys_page(visit: _Visit) -> Response:
    listed = keys.list_keys(visit.request, visit.tenant, with_ended=True)
    return visit.page("keys.html", keys=listed, scopes=list(Scope))


@router.post("")
def submit_key(visit: _Visit) -> Response:
    """The secret is in this reply alone, and is never stored for a later page."""
    days = parse(_Lifetime, visit.form).days
    terms = FormData([pair for pair in visit.form.multi_items() if pair[0] != "days"])
    wanted = parse(NewKey, terms, expires_at=days and datetime.now(UTC) + timedelta(days))
    issued = keys.create_key(visit.request, visit.caller, visit.tenant, wanted)
    return visit.page("issued_key.html", key=issued)


@router.post("/{key}/revoke")
def submit_revocation(visit: _Visit, key: PathName) -> Response:
    keys.revoke_key(visit.request, visit.tenant, key)
    return visit.done("keys", f"Revoked {key}.")
