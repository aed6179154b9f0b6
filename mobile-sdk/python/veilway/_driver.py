"""Drives the Rust client's step machines with httpx, in the caller's thread or in an event loop.

Every call is written once, as a coroutine. Over `BlockingIo` none of them ever suspends.
"""

from __future__ import annotations

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import httpx

from veilway import _client
from veilway._errors import InvalidInputError

T = TypeVar("T")

ProgressCallback = Callable[[int, int], object]
TokenCallback = Callable[[], str | Awaitable[str]]
Card = Callable[[bytes], bytes | Awaitable[bytes]]

# The gateway answers or defers every request well within the read timeout.
TIMEOUT = httpx.Timeout(30, connect=5)


class BlockingIo:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    async def compute(self, work: Callable[[], T]) -> T:
        return work()

    async def request(self, method: str, url: str, **parts: Any) -> httpx.Response:
        return self._http.request(method, url, **parts)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class LoopIo:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def compute(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)

    async def request(self, method: str, url: str, **parts: Any) -> httpx.Response:
        return await self._http.request(method, url, **parts)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


async def settled(value: T | Awaitable[T]) -> T:
    """The result of an app's callback, which may be a coroutine function."""
    return await value if inspect.isawaitable(value) else value


class Driver:
    def __init__(self, url: str, token: str | TokenCallback, io: BlockingIo | LoopIo) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InvalidInputError("the platform's URL must start with https:// or http://")
        self._url = url.rstrip("/")
        self._fetch_token: TokenCallback = token if callable(token) else lambda: token
        self._token: str | None = None
        self._io = io

    async def run(
        self,
        operation: _client.Operation[T],
        progress: ProgressCallback | None = None,
        card: Card | None = None,
    ) -> T:
        resume = operation.resume
        while not isinstance(step := await self._io.compute(resume), _client.Done):
            resume = operation.resume
            if isinstance(step, _client.Request):
                resume = await self._send(operation, step)
            elif isinstance(step, _client.Card):
                reply = await settled(card(step.command)) if card else None
                resume = (
                    partial(operation.receive, 0, None, None, reply)
                    if reply
                    else partial(operation.fail, "set `card`")
                )
            elif isinstance(step, _client.Wait):
                await self._io.sleep(step.seconds)
            elif progress:
                await settled(progress(step.done, step.total))
        return step.value

    async def _send(
        self, operation: _client.Operation[T], request: _client.Request
    ) -> Callable[[], _client._Step[T]]:
        if request.fresh_token or self._token is None:
            self._token = (await settled(self._fetch_token())).strip()
        headers = [*request.headers, ("Authorization", f"Bearer {self._token}")]
        try:
            response = await self._io.request(
                request.method, self._url + request.path, headers=headers, content=request.body
            )
        except httpx.LocalProtocolError:
            # Its message would quote the token.
            raise InvalidInputError("the token is empty or is not one line of text") from None
        except httpx.RequestError as error:
            return partial(operation.fail, f"{type(error).__name__}: {error}")
        header = response.headers.get
        return partial(
            operation.receive,
            response.status_code,
            header("Retry-After"),
            header("Location"),
            response.content,
        )


class Connected:
    """What each part of a client works with."""

    _native: _client.Client
    _driver: Driver
