"""Stacks as Redis lists, refilled through Celery."""

from functools import cached_property
from typing import TYPE_CHECKING

from veilway_platform.distributed import redis
from veilway_platform.problems import Code, ProblemError
from veilway_platform.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

REFILL_TASK = "veilway.refill"

# After this long a request counts as lost, and the next sweep makes another.
_REQUEST_SECONDS = 3_600


class RedisStacks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._redis = redis.connect(settings)

    def push(self, device_id: str, kind: str, pack: bytes) -> None:
        key, settings = self._key("stack", device_id, kind), self._settings
        if settings.stack_high:
            pipeline = self._redis.pipeline()
            pipeline.lpush(key, pack)
            pipeline.ltrim(key, 0, settings.stack_high - 1)
            pipeline.expire(key, settings.stack_hours * 3600)
            with redis.outages():
                pipeline.execute()

    def pop(self, device_id: str, kind: str) -> bytes | None:
        with redis.outages():
            pack = self._redis.lpop(self._key("stack", device_id, kind))
        return pack if isinstance(pack, bytes) else None

    def depth(self, device_id: str, kind: str) -> int:
        with redis.outages():
            return self._redis.llen(self._key("stack", device_id, kind))

    def clear(self, device_id: str, kind: str) -> None:
        with redis.outages():
            self._redis.unlink(*(self._key(name, device_id, kind) for name in ("stack", "refill")))

    def request_refill(self, device_id: str, kind: str) -> None:
        from kombu.exceptions import OperationalError

        with redis.outages():
            if not self._redis.set(
                self._key("refill", device_id, kind), 1, _REQUEST_SECONDS, nx=True
            ):
                return
            try:
                self.celery.send_task(
                    REFILL_TASK, (device_id, kind), expires=_REQUEST_SECONDS, retry=False
                )
            except OperationalError as error:
                raise ProblemError(Code.UNAVAILABLE, "Redis is unavailable") from error

    def start_refill(self, device_id: str, kind: str) -> None:
        with redis.outages():
            self._redis.unlink(self._key("refill", device_id, kind))

    @cached_property
    def celery(self) -> "Celery":
        """Imported on first use: gateways and quick workers never need it."""
        from celery import Celery

        broker = redis.url(self._settings)
        # Unlike redis-py, Celery takes any certificate unless it is told not to.
        if broker.startswith("rediss:") and "ssl_cert_reqs=" not in broker:
            broker += f"{'&' if '?' in broker else '?'}ssl_cert_reqs=required"
        app = Celery("veilway", broker=broker, set_as_current=False)
        app.conf.update(
            broker_transport_options={
                "global_keyprefix": f"{self._settings.namespace}:celery:",
                "socket_connect_timeout": 2,
                "socket_timeout": 5,
            },
            broker_connection_max_retries=None,
            task_ignore_result=True,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_prefetch_multiplier=1,
            worker_redirect_stdouts=False,
        )
        return app

    def _key(self, name: str, device_id: str, kind: str) -> str:
        return f"{self._settings.namespace}:{name}:{device_id}:{kind}"
