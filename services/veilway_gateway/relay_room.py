"""Bounds what one device holds in the relay, so that it cannot push out other sessions'
messages."""

from cachetools import TTLCache
from veilway_platform.problems import Code, ProblemError

KEEP_SECONDS = 90

_DEVICE_BYTES = 24_000_000
_SMALL_BYTES = 4_000
_DEVICES = 100_000


class RelayRoom:
    """Each gateway counts what it has posted itself."""

    def __init__(self) -> None:
        self._devices: TTLCache[str, TTLCache[str, tuple[int, int]]] = TTLCache(
            _DEVICES, KEEP_SECONDS
        )

    def reserve(self, device: str, slot: str, number: int, size: int) -> None:
        held = self._devices.get(device)
        if held is None and size <= _SMALL_BYTES:
            return
        held = TTLCache(_DEVICES, KEEP_SECONDS) if held is None else held
        # As in the relay, only a later round replaces a message.
        kept = held.get(slot, (-1, 0))
        posted = (number, size) if number > kept[0] else kept
        if (
            posted[1] > kept[1]
            and sum(one[1] for one in held.values()) - kept[1] + size > _DEVICE_BYTES
        ):
            raise ProblemError(Code.BUSY, "this device has too many large sessions at once")
        held[slot], self._devices[device] = posted, held
