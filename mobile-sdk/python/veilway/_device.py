"""One device's connection and state, for asyncio."""

import copy
import os
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple, Self

import httpx

from veilway import _client
from veilway._catalogue import Browsing
from veilway._driver import Driver, GrantCallback, TokenCallback
from veilway._errors import InvalidInputError, checked_arguments
from veilway._face import AsyncFace
from veilway._io import BlockingIo, LoopIo
from veilway._locate import AsyncVenue
from veilway._quote import Quoting
from veilway._session import Inviting


class Traffic(NamedTuple):
    """Totals over a client's requests, retries included. Bytes are those of the bodies."""

    round_trips: int
    bytes_sent: int
    bytes_received: int


class Device(Browsing, Inviting, Quoting):
    @checked_arguments()
    def __init__(
        self,
        url: str,
        token: str | TokenCallback,
        state: tuple[str | os.PathLike[str], bytes | None],
        patience: float,
        io: BlockingIo | LoopIo,
    ) -> None:
        directory, key = state
        directory = Path(directory).expanduser().absolute()
        self._native = _client.Client(url, directory, key, patience, _client.SILENCE)
        self._driver = Driver(token, io)
        try:
            httpx.URL(url.strip()).raw_host.decode().encode("idna")
        except (httpx.InvalidURL, UnicodeError):
            raise InvalidInputError("the platform's URL has no valid host") from None

    @checked_arguments()
    def within(self, seconds: float) -> Self:
        """The same device, on which a call that has taken `seconds` raises `UnavailableError`.

        That holds for its venues, faces and sessions too. It shares this client's connections.
        """
        limited = copy.copy(self)
        limited._native = self._native.within(seconds)
        return limited

    def without_post_quantum(self) -> Self:
        """The same device, which uses no ML-KEM, and so sets its link up in 430 KB less.

        A quantum computer could then open its recorded traffic.
        """
        classical = copy.copy(self)
        classical._native = self._native.without_post_quantum()
        return classical

    def require_post_quantum(self) -> Self:
        """The same device, which refuses what is not post-quantum before it sends any input.

        It raises `ProviderError` with the code `outdated` for a provider, `AbortedError` for a
        peer, and `PlatformError` for an exact fix or face login by JL-CF.
        """
        strict = copy.copy(self)
        strict._native = self._native.require_post_quantum()
        return strict

    @checked_arguments()
    def venue(self, name: str, *, cover_traffic: bool | None = None) -> AsyncVenue:
        """The operator's venue called `name`. Nothing is sent until it is used.

        Args:
            name: The operator's name for it.
            cover_traffic: Whether a scan that hears nothing sends what any other would, so that
                the platform cannot tell. By default it does if the venue has tiles.
        """
        return AsyncVenue(self._native.venue(name, cover_traffic), self._driver)

    @checked_arguments()
    def face(
        self, user: str, *, grant: GrantCallback | None = None, model: str = _client.MODEL
    ) -> AsyncFace:
        """`user`'s face on this device. Nothing is sent until it is used.

        Args:
            user: The app's id for the user, which the platform stores. Best a pseudonym.
            grant: Given `enrol`, `unlock` or `delete`, gets a grant for it from the app's backend.
            model: The operator's calibration for the model that the embeddings come from.
        """
        return AsyncFace(self._native.face(user, model), self._driver, grant)

    @property
    def traffic(self) -> Traffic:
        return Traffic(*self._native.traffic())


class AsyncClient(Device):
    """`Client` for asyncio. It computes in threads, and a call can be cancelled between its steps.

    Every callback may be a coroutine function.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | TokenCallback,
        state_dir: str | os.PathLike[str],
        state_key: bytes | None = None,
        patience: float = _client.PATIENCE,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        self._owned = AsyncExitStack()
        if http is None:
            http = httpx.AsyncClient()
            self._owned.push_async_callback(http.aclose)
        super().__init__(url, token, (state_dir, state_key), patience, LoopIo(http))

    async def aclose(self) -> None:
        await self._owned.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
