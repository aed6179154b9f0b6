"""Stacks in memory. When it is full, those that were used longest ago go first."""

import threading

from cachetools import TTLCache

from veilway_platform.settings import Settings

_MAX_BYTES = 128_000_000


class MemoryStacks:
    def __init__(self, settings: Settings) -> None:
        self._high = settings.stack_high
        self._lock = threading.Lock()
        self._requests: dict[tuple[str, str], None] = {}
        self._stacks: TTLCache[tuple[str, str], list[bytes]] = TTLCache(
            _MAX_BYTES, settings.stack_hours * 3600, getsizeof=lambda packs: sum(map(len, packs))
        )

    def push(self, device_id: str, kind: str, pack: bytes) -> None:
        with self._lock:
            packs = [pack, *self._stacks.get((device_id, kind), [])]
            self._stacks[device_id, kind] = packs[: self._high]

    def pop(self, device_id: str, kind: str) -> bytes | None:
        with self._lock:
            top, *rest = self._stacks.pop((device_id, kind), None) or [b""]
            if rest:
                self._stacks[device_id, kind] = rest
            return top or None

    def depth(self, device_id: str, kind: str) -> int:
        with self._lock:
            return len(self._stacks.get((device_id, kind), []))

    def clear(self, device_id: str, kind: str) -> None:
        with self._lock:
            self._stacks.pop((device_id, kind), None)

    def request_refill(self, device_id: str, kind: str) -> None:
        with self._lock:
            self._requests[device_id, kind] = None

    def start_refill(self, device_id: str, kind: str) -> None:
        with self._lock:
            self._requests.pop((device_id, kind), None)

    def next_request(self) -> tuple[str, str] | None:
        """The device id and kind that have waited longest for a refill."""
        with self._lock:
            return next(iter(self._requests), None)
