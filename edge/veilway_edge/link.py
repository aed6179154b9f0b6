"""The node's calls to the platform."""

import httpx
import msgspec
from veilway_core.tasks import Answer

from veilway_edge.config import Config

# The gateway answers every poll well within this.
_TIMEOUT = httpx.Timeout(40, connect=5)
_MAX_TASK_BYTES = 12_000_000


class LinkError(Exception):
    """The platform cannot be reached, or refuses."""


class _NoRouteError(LinkError):
    pass


class Link:
    def __init__(self, config: Config) -> None:
        self._http = httpx.Client(timeout=_TIMEOUT)
        self.follow(config)

    def follow(self, config: Config) -> None:
        """Takes up a changed address or token."""
        self._url, self._token = config.url.rstrip("/"), config.bearer()

    def name(self) -> str:
        """What the operator calls this provider."""
        return str(msgspec.json.decode(self._call("GET", "/identity"))["provider"])

    def certify(self, keys: dict[str, str], certificate: bytes) -> bool:
        """False if the platform is of release 1, and takes no certificate."""
        document = msgspec.json.encode({**keys, "certificate": certificate.hex()})
        try:
            self._call("PUT", "/edge/keys", document)
        except _NoRouteError:
            return False
        return True

    def publish(self, profile: dict[str, object]) -> None:
        self._call("PUT", "/edge/profile", msgspec.json.encode(profile))

    def take(self, mailbox: str) -> bytes:
        """A delivery, or nothing if none came for a while."""
        return self._call("GET", f"/edge/tasks?tray={mailbox}")

    def answer(self, task_id: str, answer: Answer) -> None:
        self._call(
            "PUT", f"/edge/tasks/{bytes.fromhex(task_id).hex()}", msgspec.msgpack.encode(answer)
        )

    def _call(self, method: str, path: str, content: bytes | None = None) -> bytes:
        headers, body = {"Authorization": f"Bearer {self._token}"}, bytearray()
        try:
            with self._http.stream(
                method, f"{self._url}/v1{path}", content=content, headers=headers
            ) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_TASK_BYTES:
                        raise LinkError("the platform's reply is too large")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise LinkError(f"{self._url} cannot be reached: {type(error).__name__}") from None
        if response.is_success:
            return bytes(body)
        if response.headers.get("Content-Type") == "application/problem+json":
            kind = _NoRouteError if response.status_code == 404 else LinkError
            raise kind(f"the platform refuses: {msgspec.json.decode(body)['detail']}")
        raise LinkError(f"{self._url} answers with HTTP status {response.status_code}")
