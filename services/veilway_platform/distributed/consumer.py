"""The worker's side of the queue. An offset is committed only once its job's reply is stored."""

import dataclasses
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

import structlog
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from veilway_platform import metrics
from veilway_platform.distributed import kafka, redis
from veilway_platform.distributed.records import ANSWER, NOTICE_BYTES, Envelope, encode_reply
from veilway_platform.jobs import REPLY_SECONDS, Job, Lane, Reply, Worker
from veilway_platform.problems import Code, ProblemError
from veilway_platform.settings import Settings

T = TypeVar("T")

MAX_CRASHES = 3
_ATTEMPTS_SECONDS = 3_600

_log = structlog.get_logger()


class _StoppedError(Exception):
    """The worker is stopping during an outage, and leaves its job to another."""


class LaneConsumer:
    def __init__(self, settings: Settings, lane: Lane, worker: Worker, stopping: threading.Event):
        self._settings = settings
        self._lane = lane
        self._worker = worker
        self._stopping = stopping
        self._redis = redis.connect(settings)
        self._consumer = Consumer(
            {
                **kafka.client_config(settings),
                "group.id": kafka.topic(settings, lane),
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 500,
                "partition.assignment.strategy": "cooperative-sticky",
                "session.timeout.ms": 1_000 * settings.kafka_session_seconds,
                "heartbeat.interval.ms": 1_000,
                # The default is five minutes, for which jobs on a new partition would wait.
                "topic.metadata.refresh.interval.ms": 5_000,
                "queued.max.messages.kbytes": 8_192,
                "fetch.queue.backoff.ms": 10,
            }
        )

    def run(self) -> None:
        self._consumer.subscribe([kafka.topic(self._settings, self._lane)])
        try:
            with suppress(_StoppedError), ThreadPoolExecutor(1) as executor:
                while not self._stopping.is_set():
                    if (message := self._next(0.2)) is None:
                        self._worker.idle()
                        continue
                    if self._lane is Lane.PREPARE:
                        self._handle_while_polling(executor, message)
                    else:
                        self._handle(message)
                    # This fails if the partition has moved on. Its new owner repeats the job.
                    with suppress(KafkaException):
                        self._consumer.store_offsets(message)
        finally:
            self._consumer.close()

    def _next(self, timeout: float) -> Message | None:
        message = self._consumer.poll(timeout)
        if message is not None and (error := message.error()):
            if error.fatal():
                raise KafkaException(error)
            _log.warning("kafka error", cause=error.name())
            return None
        return message

    def _handle_while_polling(self, executor: ThreadPoolExecutor, message: Message) -> None:
        """Keeps polling during a long job, so that the group neither evicts us nor waits for us."""
        job = executor.submit(self._handle, message)
        paused = []
        while not wait([job], timeout=0.5).done:
            if (early := self._next(0)) is not None:
                place = TopicPartition(
                    str(early.topic()), early.partition() or 0, early.offset() or 0
                )
                self._consumer.pause([place])
                self._consumer.seek(place)
                paused.append(place)
        if paused:
            self._consumer.resume(paused)
        job.result()

    def _handle(self, message: Message) -> None:
        envelope = Envelope.decode(message.value() or b"")
        if envelope is None:
            self._persist(lambda: self._set_aside(message, "unreadable"))
            return
        job = envelope.job
        keys = redis.JobKeys(self._settings, job.device.id, job.id)
        with structlog.contextvars.bound_contextvars(job=job.id):
            attempt, stored, body = self._persist(lambda: self._begin(envelope, keys))
            reply: Reply | None = None
            if attempt > MAX_CRASHES:
                self._persist(lambda: self._set_aside(message, "crashed"))
                reply = ProblemError(Code.JOB_CRASHED)
            elif time.time() > job.deadline:
                metrics.DROPPED_JOBS.labels(self._lane, "expired").inc()
                self._persist(lambda: self._skip(keys))
                return
            elif stored != ANSWER:
                reply = self._run(job, body)
            self._persist(lambda: self._finish(envelope, keys, reply))

    def _run(self, job: Job, body: bytes | None) -> Reply:
        job = dataclasses.replace(job, body=body or b"")
        if not job.is_intact:
            return ProblemError(Code.UNAVAILABLE, "the job's body was lost")
        return self._worker.run(job)

    def _begin(self, envelope: Envelope, keys: redis.JobKeys) -> tuple[int, bytes, bytes | None]:
        """Counts the attempt first: one that is never finished must have killed its worker."""
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.incr(keys.attempts)
        pipeline.expire(keys.attempts, _ATTEMPTS_SECONDS)
        pipeline.getrange(keys.reply, 0, 0)
        if not envelope.inline:
            pipeline.get(keys.body)
        with redis.outages():
            attempt, _, stored, *fetched = pipeline.execute()
        return attempt, stored, fetched[0] if fetched else envelope.job.body

    def _skip(self, keys: redis.JobKeys) -> None:
        """Takes back this attempt but not earlier crashes, as the device may send the job again."""
        pipeline = self._redis.pipeline()
        pipeline.decr(keys.attempts)
        pipeline.expire(keys.attempts, _ATTEMPTS_SECONDS)
        with redis.outages():
            pipeline.execute()

    def _finish(self, envelope: Envelope, keys: redis.JobKeys, reply: Reply | None) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        stored = b"" if reply is None else encode_reply(reply)
        if stored:
            # A duplicate's refusal must not replace an answer.
            pipeline.set(keys.reply, stored, ex=REPLY_SECONDS, nx=isinstance(reply, ProblemError))
        # A short reply also rides on its notice, which nobody may be there to hear.
        rider = stored if len(stored) <= NOTICE_BYTES else b""
        pipeline.publish(envelope.reply_to, b"%s %s" % (keys.name.encode(), rider))
        pipeline.zrem(redis.pending_key(self._settings, self._lane), keys.name)
        has_crashed = isinstance(reply, ProblemError) and reply.code is Code.JOB_CRASHED
        pipeline.unlink(keys.body, *([] if has_crashed else [keys.attempts]))
        with redis.outages():
            pipeline.execute()

    def _set_aside(self, message: Message, reason: str) -> None:
        reports: list[KafkaError | None] = []
        producer = kafka.producer(self._settings)
        with kafka.outages():
            producer.produce(
                kafka.topic(self._settings, kafka.DEAD_LETTERS),
                message.value(),
                message.key(),
                headers={"reason": reason, "lane": self._lane.value},
                on_delivery=lambda error, _message: reports.append(error),
            )
            producer.flush()
            if reports[0]:
                raise KafkaException(reports[0])
        metrics.DROPPED_JOBS.labels(self._lane, reason).inc()
        _log.error("job set aside", reason=reason)

    def _persist(self, action: Callable[[], T]) -> T:
        """Outlasts an outage, so that the job is not lost with it."""
        while True:
            try:
                return action()
            except ProblemError:
                if self._stopping.wait(0.5):
                    raise _StoppedError from None
