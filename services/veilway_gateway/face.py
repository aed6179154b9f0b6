"""Calibrations, grants and templates for operators, and the steps of a login for devices."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from veilway_platform.documents import Scope, Text
from veilway_platform.face import grants
from veilway_platform.face.assertions import assertions
from veilway_platform.face.attestations import envelope_secret
from veilway_platform.face.documents import (
    Calibration,
    Grant,
    GrantRequest,
    Model,
    Policy,
    Template,
    User,
)
from veilway_platform.face.steps import STEPS

from veilway_gateway import jobs
from veilway_gateway.access import CallingDevice, PathName, platform_of, tenant_with

router = APIRouter(tags=["face"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.FACES))]
_User = Annotated[User, Query()]

for _step in STEPS:
    jobs.add_step(router, _step)


@router.get("/face/jwks.json")
def get_assertion_keys(request: Request, response: Response) -> dict[str, list[dict[str, str]]]:
    """The public key that checks assertions. It needs no key, and tells nothing of any tenant."""
    response.headers["Cache-Control"] = "max-age=300"
    return assertions(platform_of(request).master).key_set()


@router.get("/face/models/{model}", response_class=Response, responses={200: jobs.BINARY_CONTENT})
def get_model(
    request: Request,
    device: CallingDevice,
    model: PathName,
    to: Literal["enrol", "attest"] | None = None,
) -> Response:
    """A calibration without its threshold. With `to`, it also offers the tenant's protocol."""
    platform = platform_of(request)
    platform.store.devices.require(device)
    calibrations = platform.store.calibrations
    compiled = calibrations.get(device.tenant, model).compile(model)
    if to and calibrations.policy(device.tenant).protocol == "ot":
        secret = envelope_secret(platform.master, device.tenant) if to == "attest" else None
        offer = compiled.offer_ot(secret)
    else:
        offer = compiled.dump()
    return Response(offer, media_type=jobs.BINARY, headers={"Cache-Control": "no-store"})


@router.get("/face/calibrations")
def list_calibrations(request: Request, tenant: _Tenant) -> list[Model]:
    return platform_of(request).store.calibrations.all(tenant)


@router.get("/face/calibrations/{model}")
def get_calibration(request: Request, tenant: _Tenant, model: PathName) -> Calibration:
    return platform_of(request).store.calibrations.get(tenant, model)


@router.put("/face/calibrations/{model}")
def put_calibration(
    request: Request, tenant: _Tenant, model: PathName, calibration: Calibration
) -> Model:
    """Templates stay good. Those with this same mean and radius take the new threshold."""
    return platform_of(request).store.calibrations.put(tenant, model, calibration)


@router.delete("/face/calibrations/{model}", status_code=204)
def delete_calibration(request: Request, tenant: _Tenant, model: PathName) -> None:
    """Stops new enrolments. Templates stay good."""
    platform_of(request).store.calibrations.delete(tenant, model)


@router.get("/face/policy")
def get_policy(request: Request, tenant: _Tenant) -> Policy:
    return platform_of(request).store.calibrations.policy(tenant)


@router.put("/face/policy")
def put_policy(request: Request, tenant: _Tenant, policy: Policy) -> Policy:
    return platform_of(request).store.calibrations.set_policy(tenant, policy)


@router.post("/face/grants", status_code=201)
def create_grant(request: Request, tenant: _Tenant, wanted: GrantRequest) -> Grant:
    """Allows one change. Ask only once the user has shown who they are by other means."""
    store = platform_of(request).store
    device = store.devices.ensure(tenant, wanted.device)
    return grants.issue(store.ledger, device, wanted.user, wanted.action)


@router.get("/face/templates")
def list_templates(request: Request, tenant: _Tenant, user: _User) -> list[Template]:
    return platform_of(request).store.templates.of_user(tenant, user)


@router.delete("/face/templates", status_code=204)
def delete_templates(
    request: Request, tenant: _Tenant, user: _User, device: Annotated[Text | None, Query()] = None
) -> None:
    """Deletes the user's template on one device, or on all."""
    platform_of(request).store.templates.delete(tenant, user, device)
