"""Bounds what one device holds in the relay, so that it cannot push out other sessions'
messages."""

from typing import NamedTuple

from cachetools import TTLCache
from veilway_platform.problems import Code, ProblemError

KEEP_SECONDS = 90

_DEVICE_BYTES = 24_000_000
_SMALL_BYTES = 4_000
_DEVICES = 100_000


class _Posted(NamedTuple):
    number: int
    size: int


class RelayRoom:
    """Each gateway counts what it has posted itself."""

    def __init__(self) -> None:
        self._devices: TTLCache[str, TTLCache[str, _Posted]] = TTLCache(_DEVICES, KEEP_SECONDS)

    def reserve(self, device: str, board: str, number: int, size: int) -> None:
        held = self._devices.get(device)
        if held is None and size <= _SMALL_BYTES:
            return
        held = TTLCache(_DEVICES, KEEP_SECONDS) if held is None else held
        # As in the relay, only a later round replaces a message.
        kept = held.get(board, _Posted(number=-1, size=0))
        posted = _Posted(number, size) if number > kept.number else kept
        growth = posted.size - kept.size
        if growth > 0 and sum(one.size for one in held.values()) + growth > _DEVICE_BYTES:
            raise ProblemError(Code.BUSY, "this device has too many large sessions at once")
        held[board] = posted
        self._devices[device] = held
