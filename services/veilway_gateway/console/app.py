"""Puts the console together, as an app of its own under `/console`."""

from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from veilway_files import InputError
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.console import (
    audit,
    cost,
    face,
    floors,
    imports,
    keys,
    people,
    providers,
    sign_in,
    statistics,
    tenants,
    venues,
)
from veilway_gateway.console.importer import Importer
from veilway_gateway.console.rendering import ROOT, render
from veilway_gateway.problems import from_framework, invalid

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

PLATFORM_ROUTERS = (sign_in.router, tenants.router, audit.router)
TENANT_ROUTERS = (
    venues.router,
    floors.router,
    imports.router,
    cost.router,
    providers.router,
    statistics.router,
    keys.router,
    face.router,
    people.router,
    audit.router,
    tenants.settings_router,
)


def add_console(gateway: FastAPI) -> None:
    gateway.state.importer = Importer(gateway.state.platform, gateway.state.running_imports)
    console = FastAPI(openapi_url=None, redirect_slashes=False)
    console.state = gateway.state
    for router in PLATFORM_ROUTERS:
        console.include_router(router)
    for router in TENANT_ROUTERS:
        console.include_router(router, prefix="/tenants/{tenant}")
    console.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (ProblemError, InputError, RequestValidationError, HTTPException, Exception):
        console.add_exception_handler(kind, _show_problem)
    gateway.add_api_route(ROOT, _open_console, include_in_schema=False)
    gateway.mount(ROOT, _with_headers(console), name="console")


async def _open_console() -> Response:
    """The framework's own redirect would name http, though a proxy in front takes https."""
    return RedirectResponse(f"{ROOT}/")


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope["path"].startswith(f"{ROOT}/static/")

        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        await app(scope, receive, add_headers)

    return serve


def _show_problem(request: Request, error: Exception) -> Response:
    problem = _as_problem(error)
    if problem.code is Code.UNAUTHENTICATED and request.method == "GET":
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"{ROOT}/sign-in?{urlencode({'next': wanted})}", 303)
    visit = getattr(request.state, "visit", None)
    return render("problem.html", problem.code.status, visit=visit, problem=problem)


def _as_problem(error: Exception) -> ProblemError:
    match error:
        case ProblemError():
            return error
        case InputError():
            return ProblemError(Code.INVALID, str(error))
        case RequestValidationError():
            return invalid(error)
        case HTTPException():
            return from_framework(error)
        case _:
            return ProblemError(Code.INTERNAL)
