"""Where a demo plays: a throw-away embedded platform, or the one at a URL."""

import secrets
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import veilway
from veilway_platform.settings import load_settings

from veilway_cli.api import DEFAULT_TENANT, Api, remote_api


@dataclass(frozen=True)
class Stage:
    api: Api
    cleanup: ExitStack
    """Whatever a demo makes on the platform, it removes through this."""

    def fresh_name(self) -> str:
        return f"demo-{secrets.token_hex(6)}"

    def folder(self) -> Path:
        """A new folder, which lasts as long as the demo."""
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))

    def device(self, name: str | None = None, http: httpx.Client | None = None) -> veilway.Client:
        """A new device, which gets its tokens as an app would from its backend."""
        name = name or self.fresh_name()

        def token() -> str:
            return str(self.api.call("POST", "/tokens", json={"device": name}).json()["token"])

        token()  # Registers the device, so that there is one to delete.
        self.cleanup.callback(self.api.call, "DELETE", f"/devices/{name}")
        return self.cleanup.enter_context(
            veilway.Client(self.api.url, token=token, state_dir=self.folder(), http=http)
        )


@contextmanager
def open_stage(url: str | None, key: str | None, tenant: str | None) -> Iterator[Stage]:
    with ExitStack() as cleanup:
        api = remote_api(url, key, tenant) if url else cleanup.enter_context(_throw_away())
        yield Stage(api, cleanup)


@contextmanager
def _throw_away() -> Iterator[Api]:
    from veilway_gateway.server import create_server, listen
    from veilway_platform.assembly import open_platform
    from veilway_runtime.logs import configure_logs
    from veilway_workers.embedded import embedded_workers

    configure_logs("WARNING")
    key = secrets.token_hex(32)
    no_servers = dict.fromkeys(["database_url", "redis_url", "kafka_servers"])
    with tempfile.TemporaryDirectory() as directory:
        # Refills would compete with the fixes that are being timed.
        own = {"stack_low": 0, "stack_high": 0, "batches_per_device": 10**9, "admin_key": key}
        platform = open_platform(load_settings(data_dir=Path(directory), **no_servers, **own))
        platform.store.tenants.create(DEFAULT_TENANT)
        server, (listener, url) = create_server(platform), listen("127.0.0.1", 0)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        with embedded_workers(platform):
            thread.start()
            try:
                yield Api(url, key, DEFAULT_TENANT)
            finally:
                server.should_exit = True
                thread.join()
        platform.store.database.close()
