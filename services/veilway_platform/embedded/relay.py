"""Mailboxes in the event loop's memory."""

from collections import deque
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import NamedTuple

from cachetools import TLRUCache

from veilway_platform.relay import MAX_WAITING, Relay

_MAX_BYTES = 200_000_000


class _Mailbox(NamedTuple):
    messages: deque[bytes]
    seconds: int


class _Board(NamedTuple):
    number: int
    message: bytes
    seconds: int


class MemoryRelay(Relay):
    def __init__(self) -> None:
        super().__init__()
        self._boxes: TLRUCache[str, _Mailbox] = TLRUCache(
            _MAX_BYTES,
            ttu=lambda _name, kept, now: now + kept.seconds,
            getsizeof=lambda kept: min(_MAX_BYTES, 1_000 + sum(map(len, kept.messages))),
        )
        self._boards: TLRUCache[str, _Board] = TLRUCache(
            _MAX_BYTES,
            ttu=lambda _name, kept, now: now + kept.seconds,
            getsizeof=lambda kept: 1_000 + len(kept.message),
        )

    def connected(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def put(self, box: str, message: bytes, seconds: int) -> None:
        kept = self._boxes.get(box)
        messages = kept.messages if kept else deque[bytes](maxlen=MAX_WAITING)
        messages.append(message)
        self._boxes[box] = _Mailbox(messages, seconds)
        self._wake(box)

    async def _pop(self, box: str) -> bytes | None:
        if (kept := self._boxes.get(box)) is None:
            return None
        if len(kept.messages) == 1:
            del self._boxes[box]
        return kept.messages.popleft()

    async def post(self, board: str, number: int, message: bytes, seconds: int) -> None:
        kept = self._boards.get(board)
        if kept and kept.number >= number:
            self._boards[board] = kept._replace(seconds=seconds)
        else:
            self._boards[board] = _Board(number, message, seconds)
        self._wake(board)

    async def _get(self, board: str, number: int) -> bytes | None:
        kept = self._boards.get(board)
        return kept.message if kept and kept.number == number else None
