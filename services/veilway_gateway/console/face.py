"""The policy of face login."""

from typing import Annotated

from fastapi import APIRouter, Response
from veilway_platform.documents import Scope
from veilway_platform.face.documents import Policy

from veilway_gateway import face
from veilway_gateway.access import refuse_suspended
from veilway_gateway.console.forms import parse
from veilway_gateway.console.visits import Visit, visiting

router = APIRouter(prefix="/face")

_Visit = Annotated[Visit, visiting(Scope.FACES)]


@router.get("")
def policy_page(visit: _Visit) -> Response:
    return visit.page(
        "face.html",
        policy=face.get_policy(visit.request, visit.tenant),
        models=face.list_calibrations(visit.request, visit.tenant),
    )


@router.post("")
def submit_policy(visit: _Visit) -> Response:
    refuse_suspended(visit.request, visit.caller)
    face.put_policy(visit.request, visit.tenant, parse(Policy, visit.form))
    return visit.done("face", "Saved the policy.")
