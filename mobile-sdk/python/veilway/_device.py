"""One device's connection and state."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Self

import httpx

from veilway import _client
from veilway._catalogue import Browsing
from veilway._driver import Driver
from veilway._errors import InvalidInputError, StateError
from veilway._face import Face, GrantCallback
from veilway._locate import Venue
from veilway._quote import Quoting
from veilway._session import Inviting

_KEY_BYTES = 32
_MAX_PATIENCE = 86_400

# The gateway answers or defers every request well within the read timeout.
_TIMEOUT = httpx.Timeout(30, connect=5)


class Traffic(NamedTuple):
    """Totals over a client's requests, retries included. Bytes are those of the bodies."""

    round_trips: int
    bytes_sent: int
    bytes_received: int


class Client(Browsing, Inviting, Quoting):
    """A device. Threads may share one, and processes may share its `state_dir`.

    Args:
        url: The platform's address.
        token: A device token, or a function that gets one from the app's backend. The function
            is called for the first request, and again when its token is refused.
        state_dir: Where keys and stock are kept. Never restore it from a backup or copy it to
            another device: stock that is spent twice shows the operator how two scans differ.
        state_key: 32 secret bytes that seal the state, best kept in the system's keychain.
            By default a key is kept in `state_dir`, readable only by its owner.
        patience: The seconds for which each request is retried.
        http: A client with your own TLS or proxy settings, which you close.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | Callable[[], str],
        state_dir: str | os.PathLike[str],
        state_key: bytes | None = None,
        patience: float = 30,
        http: httpx.Client | None = None,
    ) -> None:
        if state_key is not None and len(state_key) != _KEY_BYTES:
            raise InvalidInputError(f"state_key must be {_KEY_BYTES} bytes long")
        if not 0 < patience <= _MAX_PATIENCE:
            raise InvalidInputError(f"patience must be above 0 and at most {_MAX_PATIENCE} seconds")
        directory = Path(state_dir).expanduser().absolute()
        key = state_key or _stored_key(directory)
        self._native = _client.Client(directory, key, timedelta(seconds=patience))
        self._owned = ExitStack()
        http = http or self._owned.enter_context(httpx.Client(timeout=_TIMEOUT))
        self._driver = Driver(url, token, http)

    def venue(self, name: str) -> Venue:
        """The operator's venue called `name`. Nothing is sent until it is used."""
        return Venue(self._native.venue(name), self._driver)

    def face(
        self, user: str, *, grant: GrantCallback | None = None, model: str = "default"
    ) -> Face:
        """`user`'s face on this device. Nothing is sent until it is used.

        Args:
            user: The app's id for the user, which the platform stores. Best a pseudonym.
            grant: Given `enrol`, `unlock` or `delete`, gets a grant for it from the app's backend.
            model: The operator's calibration for the model that the embeddings come from.
        """
        return Face(self._native.face(user, model), self._driver, grant)

    @property
    def traffic(self) -> Traffic:
        return Traffic(*self._native.traffic())

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _stored_key(directory: Path) -> bytes:
    path = directory / "veilway" / "state-key"
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
                draft.write(secrets.token_bytes(_KEY_BYTES))
                os.fsync(draft.fileno())
                # A link never replaces a file, so processes that start together agree on one key.
                with suppress(FileExistsError):
                    path.hardlink_to(draft.name)
        key = path.read_bytes()
    except OSError as error:
        raise StateError(f"the device's state cannot be used: {error}") from error
    if len(key) != _KEY_BYTES:
        raise StateError(f"{path} is damaged: delete its directory to start afresh")
    return key
