"""What holds for every request: a size limit while reading, metrics, and no bare 500."""

import time

import structlog
from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from veilway_platform import metrics
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.problems import respond

DEFAULT_BYTES = 16_000

_LIMIT = "veilway.body_limit"

_log = structlog.get_logger()


async def read_body(request: Request, limit: int) -> bytes:
    """For routes that take more than the default. Call it after authenticating."""
    request.scope[_LIMIT] = limit
    return await request.body()


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, _limited(scope, receive), watch)
        except ClientDisconnect:
            status = 499
        except Exception:
            _log.exception("request failed", route=_route(scope))
            if not status:
                await respond(ProblemError(Code.INTERNAL))(scope, receive, watch)
        route = _route(scope)
        metrics.REQUESTS.labels(route, status).inc()
        metrics.REQUEST_SECONDS.labels(route).observe(time.perf_counter() - start)


def _route(scope: Scope) -> str:
    """The route's name. The path itself would hold a caller's text."""
    return str(getattr(scope.get("route"), "name", "unknown"))


def _limited(scope: Scope, receive: Receive) -> Receive:
    declared = next((value for name, value in scope["headers"] if name == b"content-length"), 0)
    received = 0

    def check(length: int) -> None:
        if length > (limit := scope.get(_LIMIT, DEFAULT_BYTES)):
            # FastAPI lets only this type out of its own reading of a body.
            raise HTTPException(413, f"this route takes at most {limit} bytes")

    async def limited() -> Message:
        nonlocal received
        check(int(declared))
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return limited
