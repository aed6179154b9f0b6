"""One gateway's part in knowing which providers' nodes are there."""

import asyncio
import time
from contextlib import suppress

from cachetools import TTLCache

from veilway_platform.problems import ProblemError
from veilway_platform.providers.directory import Providers
from veilway_platform.providers.documents import GONE_SECONDS

NOTE_SECONDS = 2.0
"""How often a node that is there is written down as heard."""

_MAX_PROVIDERS = 100_000


class Presence:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._noted: TTLCache[tuple[str, str], bool] = TTLCache(_MAX_PROVIDERS, NOTE_SECONDS)

    @property
    def is_settled(self) -> bool:
        """Until then a node may seem gone only because the platform was."""
        return time.monotonic() - self._started > GONE_SECONDS

    async def note(self, providers: Providers, tenant: str, name: str) -> None:
        """A database that is down does not stop the node from getting its tasks."""
        if (tenant, name) not in self._noted:
            self._noted[tenant, name] = True
            with suppress(ProblemError):
                await asyncio.to_thread(providers.note_heard, tenant, name)
