"""The management API, for a platform at a URL or for the one that this machine's settings name.

A local command runs the gateway in its own process, so both ways share every check.
"""

import asyncio
import functools
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import httpx
from veilway_files import InputError
from veilway_platform.settings import Settings, load_settings

DEFAULT_TENANT = "default"

Command = Callable[..., None]

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="The embedded platform's data.  [default: veilway-data]",
)
_OPTIONS = (
    click.option("--url", envvar="VEILWAY_URL", show_envvar=True, help="A remote platform."),
    click.option("--key", envvar="VEILWAY_KEY", show_envvar=True, help="Its API key."),
    click.option(
        "--tenant",
        envvar="VEILWAY_TENANT",
        show_envvar=True,
        help="The tenant to act for, locally or as the administrator.",
    ),
)


def settings_for(data_dir: Path | None, **overrides: Any) -> Settings:
    return load_settings(**overrides, **({} if data_dir is None else {"data_dir": data_dir}))


class Api:
    def __init__(
        self, url: str, key: str, tenant: str | None, local: httpx.ASGITransport | None = None
    ) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError("--url must start with https:// or http://")
        if not all(text.isascii() and text.isprintable() for text in (key.strip(), tenant or "")):
            raise InputError("the key or the tenant holds a character that none can have")
        self.url = url.rstrip("/")
        self.tenant = tenant
        self._key = key.strip()
        self._local = local
        self.is_local = local is not None

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Raises the platform's own explanation if it refuses."""
        return self._accepted(self._request(method, path, options))

    def find(self, path: str, **options: Any) -> httpx.Response | None:
        """A GET. None if there is no such thing, or if an older platform has no such route."""
        response = self._request("GET", path, options)
        return None if response.status_code == httpx.codes.NOT_FOUND else self._accepted(response)

    def _request(self, method: str, path: str, options: dict[str, Any]) -> httpx.Response:
        try:
            return asyncio.run(self._send(method, path, options))
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise InputError(
                f"{self.url} cannot be reached: {error or type(error).__name__}"
            ) from error

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        if response.headers.get("Content-Type") == "application/problem+json":
            raise InputError(response.json()["detail"])
        raise InputError(f"{self.url} answered with HTTP status {response.status_code}")

    def choose_tenant(self) -> None:
        """Locally, takes the only tenant, or makes the first."""
        if self._local and self.tenant is None:
            names = [tenant["name"] for tenant in self.call("GET", "/tenants").json()]
            if len(names) > 1:
                raise InputError("there are several tenants: choose one with --tenant")
            if not names:
                self.call("POST", "/tenants", json={"name": DEFAULT_TENANT})
            self.tenant = names[0] if names else DEFAULT_TENANT

    async def _send(self, method: str, path: str, options: dict[str, Any]) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        if self.tenant:
            headers["Veilway-Tenant"] = self.tenant
        async with httpx.AsyncClient(transport=self._local, headers=headers, timeout=120) as client:
            return await client.request(method, f"{self.url}/v1{path}", **options)


def remote_api(url: str, key: str | None, tenant: str | None) -> Api:
    if not (key and key.strip()):
        raise InputError("--url needs a key: give --key, or set VEILWAY_KEY")
    return Api(url, key, tenant)


def remote_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def with_api(*, for_tenant: bool = True) -> Callable[[Command], Command]:
    """Adds the options that name a platform, and passes its `Api` as the first argument."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(
            url: str | None, key: str | None, tenant: str | None, data_dir: Path | None, **rest: Any
        ) -> None:
            if url and data_dir:
                raise InputError("give --data-dir or --url (VEILWAY_URL), not both")
            api = remote_api(url, key, tenant) if url else _local_api(data_dir, tenant)
            if for_tenant:
                api.choose_tenant()
            command(api, **rest)

        return remote_options(data_dir_option(run))

    return decorate


def _local_api(data_dir: Path | None, tenant: str | None) -> Api:
    from veilway_gateway.app import create_app
    from veilway_platform.actors import local_actor
    from veilway_platform.assembly import open_platform
    from veilway_runtime.logs import configure_logs

    key = secrets.token_hex(32)
    configure_logs("WARNING")
    platform = open_platform(settings_for(data_dir, admin_key=key, console=False))
    click.get_current_context().call_on_close(platform.store.database.close)
    app = create_app(platform)
    app.state.administrator = local_actor()
    return Api("http://local", key, tenant, httpx.ASGITransport(app))
