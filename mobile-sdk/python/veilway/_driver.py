"""Drives the Rust client's step machines with httpx."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

import httpx

from veilway import _client
from veilway._errors import InvalidInputError

T = TypeVar("T")

ProgressCallback = Callable[[int, int], object]


class Driver:
    def __init__(self, url: str, token: str | Callable[[], str], http: httpx.Client) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InvalidInputError("the platform's URL must start with https:// or http://")
        self._url = url.rstrip("/")
        self._fetch_token = token if callable(token) else lambda: token
        self._token: str | None = None
        self._http = http

    def run(
        self,
        operation: _client.Operation[T],
        progress: ProgressCallback | None = None,
        card: Callable[[bytes], bytes] | None = None,
    ) -> T:
        step = operation.resume()
        while not isinstance(step, _client.Done):
            if isinstance(step, _client.Request):
                step = self._send(operation, step)
                continue
            if isinstance(step, _client.Card):
                reply = card and card(step.command)
                step = (
                    operation.receive(0, None, None, reply)
                    if reply
                    else operation.fail("set `card`")
                )
                continue
            if isinstance(step, _client.Wait):
                time.sleep(step.seconds)
            elif progress:
                progress(step.done, step.total)
            step = operation.resume()
        return step.value

    def _send(self, operation: _client.Operation[T], request: _client.Request) -> _client._Step[T]:
        if request.fresh_token or self._token is None:
            self._token = self._fetch_token().strip()
        try:
            response = self._http.request(
                request.method,
                self._url + request.path,
                headers=[*request.headers, ("Authorization", f"Bearer {self._token}")],
                content=request.body,
            )
        except httpx.LocalProtocolError:
            # Its message would quote the token.
            raise InvalidInputError("the token is empty or is not one line of text") from None
        except httpx.RequestError as error:
            return operation.fail(f"{type(error).__name__}: {error}")
        header = response.headers.get
        return operation.receive(
            response.status_code, header("Retry-After"), header("Location"), response.content
        )
