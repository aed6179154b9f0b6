"""Redis connections and key names. Ours all expire, so that `volatile-lru` can evict them."""

import asyncio
import heapq
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import redis
import redis.asyncio
import structlog
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.retry import Retry

from veilway_platform.jobs import Lane
from veilway_platform.problems import Code, ProblemError
from veilway_platform.settings import Settings

_log = structlog.get_logger()

_REAP_SECONDS = 0.25
_TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 2}


def url(settings: Settings) -> str:
    assert settings.redis_url
    return settings.redis_url.get_secret_value()


def connect(settings: Settings) -> redis.Redis:
    """The one retry replaces a connection that a restart of Redis has broken."""
    return redis.Redis.from_url(url(settings), retry=Retry(NoBackoff(), 1), **_TIMEOUTS)


def connect_async(settings: Settings) -> redis.asyncio.Redis:
    pool = redis.asyncio.BlockingConnectionPool.from_url(
        url(settings), max_connections=32, timeout=5, retry=AsyncRetry(NoBackoff(), 1), **_TIMEOUTS
    )
    return redis.asyncio.Redis.from_pool(pool)


async def listen(client: redis.asyncio.Redis, channel: str, hear: Callable[[bytes], None]) -> None:
    """Passes on a channel's messages until cancelled, through any outage."""
    task = asyncio.current_task()
    assert task
    # Python 3.11's `wait_for`, with which redis-py sends, can swallow a cancellation.
    while not task.cancelling():
        with suppress(ProblemError, OSError), outages():
            async with client.pubsub(ignore_subscribe_messages=True) as subscription:
                await subscription.subscribe(channel)
                while not task.cancelling():
                    if message := await subscription.get_message(timeout=60):
                        hear(message["data"])
        await asyncio.sleep(0.5)


class Reaper:
    """Shortens the lives of collected replies, and asks for each once it expires, which frees it.

    Redis itself only samples, and stops while under a tenth of its keys have expired. Among many
    small keys, dead replies would fill it.
    """

    def __init__(self) -> None:
        self._released: list[tuple[str, int]] = []
        self._expiries: list[tuple[float, str]] = []

    def release(self, key: str, seconds: int) -> None:
        self._released.append((key, seconds))

    async def run(self, client: redis.asyncio.Redis) -> None:
        task = asyncio.current_task()
        assert task
        while not task.cancelling():
            await asyncio.sleep(_REAP_SECONDS)
            with suppress(ProblemError, OSError), outages():
                await self._sweep(client)

    async def _sweep(self, client: redis.asyncio.Redis) -> None:
        released, self._released = self._released, []
        pipeline = client.pipeline(transaction=False)
        for key, seconds in released:
            # Never longer, or a device could keep a reply in Redis by asking for it.
            pipeline.expire(key, seconds, lt=True)
        while self._expiries and self._expiries[0][0] < time.monotonic():
            pipeline.exists(heapq.heappop(self._expiries)[1])
        await pipeline.execute()
        for key, seconds in released:
            heapq.heappush(self._expiries, (time.monotonic() + seconds + _REAP_SECONDS, key))


class JobKeys:
    """A job's keys hold its device's id, so that no other device can name them."""

    def __init__(self, settings: Settings, device_id: str, job_id: str) -> None:
        self.name = f"{device_id}:{job_id}"
        self.body = f"{settings.namespace}:body:{self.name}"
        self.reply = f"{settings.namespace}:reply:{self.name}"
        self.attempts = f"{settings.namespace}:attempts:{self.name}"


def pending_key(settings: Settings, lane: Lane) -> str:
    """A sorted set of the jobs with no reply yet, scored by their deadlines."""
    return f"{settings.namespace}:pending:{lane}"


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        # Its message may quote the command.
        _log.warning("redis unavailable", cause=type(error).__name__)
        raise ProblemError(Code.UNAVAILABLE, "Redis is unavailable") from error
