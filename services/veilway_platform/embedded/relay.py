"""Mailboxes in the event loop's memory."""

from collections import deque
from contextlib import AbstractAsyncContextManager, nullcontext

from cachetools import TLRUCache

from veilway_platform.relay import MAX_WAITING, Relay

_MAX_BYTES = 200_000_000


class MemoryRelay(Relay):
    def __init__(self) -> None:
        super().__init__()
        self._boxes: TLRUCache[str, tuple[deque[bytes], int]] = TLRUCache(
            _MAX_BYTES,
            ttu=lambda _box, kept, now: now + kept[1],
            getsizeof=lambda kept: min(_MAX_BYTES, 1_000 + sum(map(len, kept[0]))),
        )
        self._slots: TLRUCache[str, tuple[int, bytes, int]] = TLRUCache(
            _MAX_BYTES,
            ttu=lambda _slot, kept, now: now + kept[2],
            getsizeof=lambda kept: 1_000 + len(kept[1]),
        )

    def connected(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def put(self, box: str, message: bytes, seconds: int) -> None:
        messages, _ = self._boxes.get(box, (deque[bytes](maxlen=MAX_WAITING), 0))
        messages.append(message)
        self._boxes[box] = (messages, seconds)
        self._wake(box)

    async def _pop(self, box: str) -> bytes | None:
        if (kept := self._boxes.get(box)) is None:
            return None
        if len(kept[0]) == 1:
            del self._boxes[box]
        return kept[0].popleft()

    async def post(self, slot: str, number: int, message: bytes, seconds: int) -> None:
        kept = self._slots.get(slot, (-1, b"", 0))
        self._slots[slot] = (number, message, seconds) if number > kept[0] else (*kept[:2], seconds)
        self._wake(slot)

    async def _get(self, slot: str, number: int) -> bytes | None:
        kept = self._slots.get(slot)
        return kept[1] if kept and kept[0] == number else None
