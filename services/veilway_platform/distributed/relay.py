"""Mailboxes as Redis lists. One channel tells every gateway which of them has news."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from veilway_platform.distributed import redis
from veilway_platform.relay import MAX_WAITING, Relay
from veilway_platform.settings import Settings

_PUT = f"""
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('LTRIM', KEYS[1], -{MAX_WAITING}, -1)
redis.call('EXPIRE', KEYS[1], ARGV[2])
redis.call('PUBLISH', ARGV[3], ARGV[4])
"""
_POST = """
if tonumber(redis.call('HGET', KEYS[1], 'number') or -1) < tonumber(ARGV[5]) then
    redis.call('HSET', KEYS[1], 'number', ARGV[5], 'message', ARGV[1])
    redis.call('PUBLISH', ARGV[3], ARGV[4])
end
redis.call('EXPIRE', KEYS[1], ARGV[2])
"""
_GET = """
if redis.call('HGET', KEYS[1], 'number') ~= ARGV[1] then return '' end
return redis.call('HGET', KEYS[1], 'message')
"""


class RedisRelay(Relay):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._channel = f"{settings.namespace}:relay"

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        self._redis = redis.connect_async(self._settings)
        self._put, self._post, self._read = map(self._redis.register_script, (_PUT, _POST, _GET))
        listening = redis.listen(self._redis, self._channel, lambda box: self._wake(box.decode()))
        listener = asyncio.create_task(listening)
        try:
            yield
        finally:
            listener.cancel()
            await asyncio.gather(listener, return_exceptions=True)
            await self._redis.aclose()

    async def put(self, box: str, message: bytes, seconds: int) -> None:
        with redis.outages():
            await self._put([f"{self._channel}:{box}"], [message, seconds, self._channel, box])

    async def _pop(self, box: str) -> bytes | None:
        with redis.outages():
            message: bytes | None = await self._redis.execute_command(
                "LPOP", f"{self._channel}:{box}"
            )  # type: ignore[no-untyped-call]
        return message

    async def post(self, board: str, number: int, message: bytes, seconds: int) -> None:
        with redis.outages():
            await self._post(
                [f"{self._channel}:{board}"], [message, seconds, self._channel, board, number]
            )

    async def _get(self, board: str, number: int) -> bytes | None:
        with redis.outages():
            return await self._read([f"{self._channel}:{board}"], [number]) or None
