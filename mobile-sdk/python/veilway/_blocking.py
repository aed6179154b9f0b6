"""The same calls as the asyncio classes have, each made in the caller's thread."""

import copy
import os
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import httpx

from veilway import _client
from veilway._device import Device, Traffic
from veilway._errors import InvalidInputError
from veilway._face import AsyncFace
from veilway._io import BlockingIo
from veilway._locate import AsyncTracker, AsyncVenue
from veilway._session import AsyncSession, Choices, Terms

A = TypeVar("A", covariant=True)
B = TypeVar("B")
P = ParamSpec("P")
T = TypeVar("T")


class _Over(Generic[A]):
    def __init__(self, inner: A) -> None:
        self._inner = inner


def _finish(call: Coroutine[Any, Any, T]) -> T:
    try:
        call.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    call.close()
    raise InvalidInputError("a callback that awaits needs an AsyncClient")


def _lifted(
    method: Callable[Concatenate[A, P], T], lift: Callable[[T], B]
) -> Callable[Concatenate[_Over[A], P], B]:
    @wraps(method)
    def call(self: _Over[A], /, *arguments: P.args, **options: P.kwargs) -> B:
        return lift(method(self._inner, *arguments, **options))

    return call


def _blocking(
    method: Callable[Concatenate[A, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[_Over[A], P], T]:
    return _lifted(method, _finish)


class Tracker(_Over[AsyncTracker]):
    __doc__ = AsyncTracker.__doc__

    update = _blocking(AsyncTracker.update)


class Venue(_Over[AsyncVenue]):
    """One of the operator's venues. Get one from `Client.venue`."""

    locate = _blocking(AsyncVenue.locate)
    track = _lifted(AsyncVenue.track, Tracker)
    site = _blocking(AsyncVenue.site)
    plans = _blocking(AsyncVenue.plans)
    prepare = _blocking(AsyncVenue.prepare)

    @property
    def stock(self) -> int:
        """The fixes in stock, as far as the device knows."""
        return self._inner.stock


class Face(_Over[AsyncFace]):
    __doc__ = AsyncFace.__doc__

    enrol = _blocking(AsyncFace.enrol)
    verify = _blocking(AsyncFace.verify)
    unlock = _blocking(AsyncFace.unlock)
    delete = _blocking(AsyncFace.delete)
    attestation_request = _blocking(AsyncFace.attestation_request)
    enrol_attested = _blocking(AsyncFace.enrol_attested)


class Session(_Over[AsyncSession], Choices):
    __doc__ = AsyncSession.__doc__

    free_slots = _blocking(AsyncSession.free_slots)
    nearest_meeting = _blocking(AsyncSession.nearest_meeting)
    common_numbers = _blocking(AsyncSession.common_numbers)
    product = _blocking(AsyncSession.product)
    outputs = _blocking(AsyncSession.outputs)

    def __init__(self, inner: AsyncSession) -> None:
        super().__init__(inner)
        self.link: str = inner.link
        self.terms: Terms = inner.terms
        inner._choices = self


def _session(invited: Coroutine[Any, Any, AsyncSession]) -> Session:
    return Session(_finish(invited))


class Client(_Over[Device]):
    """A device. Threads may share one, and processes may share its `state_dir`.

    Args:
        url: The platform's address.
        token: A device token, or a function that gets one from the app's backend. The function
            is called for the first request, and again when its token is refused.
        state_dir: Where keys and stock are kept. Never restore it from a backup or copy it to
            another device: stock that is spent twice shows the operator how two scans differ.
        state_key: 32 secret bytes that seal the state, best kept in the system's keychain.
            By default a key is kept in `state_dir`, readable only by its owner.
        patience: The seconds that a request may go without progress, over all its attempts.
        http: A client with your own TLS or proxy settings, which you close. The SDK sets the
            timeouts, and follows no redirect.
    """

    venue = _lifted(Device.venue, Venue)
    face = _lifted(Device.face, Face)
    venues = _blocking(Device.venues)
    providers = _blocking(Device.providers)
    catalogue = _blocking(Device.catalogue)
    pin_provider = _blocking(Device.pin_provider)
    quote = _blocking(Device.quote)
    compare = _blocking(Device.compare)
    compare_each = _blocking(Device.compare_each)
    invoice = _blocking(Device.invoice)
    report = _blocking(Device.report)
    invite_meet = _lifted(Device.invite_meet, _session)
    invite_contacts = _lifted(Device.invite_contacts, _session)
    invite_match = _lifted(Device.invite_match, _session)
    invite_circuit = _lifted(Device.invite_circuit, _session)
    invitation = _lifted(Device.invitation, Session)
    match = _blocking(Device.match)

    def __init__(
        self,
        url: str,
        *,
        token: str | Callable[[], str],
        state_dir: str | os.PathLike[str],
        state_key: bytes | None = None,
        patience: float = _client.PATIENCE,
        http: httpx.Client | None = None,
    ) -> None:
        self._owned = ExitStack()
        http = http or self._owned.enter_context(httpx.Client())
        super().__init__(Device(url, token, (state_dir, state_key), patience, BlockingIo(http)))

    def within(self, seconds: float) -> Self:
        """The same device, on which a call that has taken `seconds` raises `UnavailableError`.

        That holds for its venues, faces and sessions too. It shares this client's connections.
        """
        limited = copy.copy(self)
        limited._inner = self._inner.within(seconds)
        return limited

    def without_post_quantum(self) -> Self:
        """The same device, which uses no ML-KEM, and so sets its link up in 430 KB less.

        A quantum computer could then open its recorded traffic.
        """
        classical = copy.copy(self)
        classical._inner = self._inner.without_post_quantum()
        return classical

    def require_post_quantum(self) -> Self:
        """The same device, which refuses what is not post-quantum before it sends any input.

        It raises `ProviderError` with the code `outdated` for a provider, `AbortedError` for a
        peer, and `PlatformError` for an exact fix or face login by JL-CF.
        """
        strict = copy.copy(self)
        strict._inner = self._inner.require_post_quantum()
        return strict

    @property
    def traffic(self) -> Traffic:
        return self._inner.traffic

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
