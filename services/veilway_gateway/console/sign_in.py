"""The start and the end of a visit."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import authenticate, platform_of
from veilway_gateway.console.forgery import require_own_origin
from veilway_gateway.console.rendering import ROOT, render
from veilway_gateway.console.visits import COOKIE, Visit, visiting

router = APIRouter()

_Visit = Annotated[Visit, visiting()]


@router.get("/")
def home_page(visit: _Visit) -> Response:
    if visit.caller.is_admin:
        return RedirectResponse(f"{ROOT}/tenants", 303)
    for first, *_ in visit.menu.values():
        return RedirectResponse(f"{visit.base}/{first.path}", 303)
    raise ProblemError(Code.FORBIDDEN, "this key's scopes open none of the console's pages")


@router.get("/sign-in")
def sign_in_page(following: Annotated[str, Query(alias="next")] = "") -> Response:
    return render("sign_in.html", following=following)


@router.post("/sign-in")
def sign_in(
    request: Request,
    key: Annotated[str, Form()],
    following: Annotated[str, Form(alias="next")] = "",
) -> Response:
    require_own_origin(request)
    caller = authenticate(request, key.strip())
    if caller.provider:
        raise ProblemError(Code.FORBIDDEN, "this is a provider's token: use an operator's key")
    secret = platform_of(request).store.visits.begin(None if caller.is_admin else key.strip())
    response = RedirectResponse(following if following.startswith(f"{ROOT}/") else f"{ROOT}/", 303)
    # The gateway itself speaks http, so only the browser can tell what a proxy in front does.
    is_https = request.headers.get("Origin", "").startswith("https://")
    response.set_cookie(
        COOKIE, secret, path=ROOT, secure=is_https, httponly=True, samesite="strict"
    )
    return response


@router.post("/sign-out")
def sign_out(visit: _Visit) -> Response:
    visit.store.visits.end(visit.id)
    response = RedirectResponse(f"{ROOT}/sign-in", 303)
    response.delete_cookie(COOKIE, path=ROOT, httponly=True, samesite="strict")
    return response
