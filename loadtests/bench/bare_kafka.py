"""A bare Kafka round trip: a kilobyte to another process, and back on a second topic."""

import multiprocessing
import statistics
import time
from typing import NamedTuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from infra.stack.kafka import Kafka
from loadtests.bench.figures import cpu_seconds

_THERE, _BACK = "bare.there", "bare.back"
_WARM_UP, _TRIPS = 8_000, 2_000


class RoundTrip(NamedTuple):
    seconds: float
    """The median."""
    cpu_seconds: float
    """The mean, of both processes and the broker."""


def round_trip(broker: Kafka) -> RoundTrip:
    """Once the broker's compiler has warmed up."""

    def cpu() -> float:
        return time.process_time() + cpu_seconds(broker.pid) + cpu_seconds(echo.pid or 0)

    address, marks = broker.address, []
    admin = AdminClient({"bootstrap.servers": address})
    for creation in admin.create_topics([NewTopic(name, 1) for name in (_THERE, _BACK)]).values():
        creation.result()
    echo = multiprocessing.get_context("spawn").Process(target=_echo, args=[address], daemon=True)
    echo.start()
    (producer, consumer), times = _clients(address, _BACK), []
    for trip in range(_WARM_UP + _TRIPS):
        if trip in (_WARM_UP - 1, _WARM_UP + _TRIPS - 1):
            marks.append(cpu())
        start = time.perf_counter()
        producer.produce(_THERE, bytes(1_000))
        _receive(producer, consumer)
        times.append(time.perf_counter() - start)
    consumer.close()
    echo.join()
    return RoundTrip(statistics.median(times[_WARM_UP:]), (marks[1] - marks[0]) / _TRIPS)


def _echo(address: str) -> None:
    producer, consumer = _clients(address, _THERE)
    for _ in range(_WARM_UP + _TRIPS):
        producer.produce(_BACK, _receive(producer, consumer))
    producer.flush()
    consumer.close()


def _clients(address: str, topic: str) -> tuple[Producer, Consumer]:
    shared = {"bootstrap.servers": address, "socket.nagle.disable": True}
    consumer = Consumer({**shared, "group.id": topic, "enable.auto.commit": False})
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    return Producer({**shared, "acks": "all", "linger.ms": 0}), consumer


def _receive(producer: Producer, consumer: Consumer) -> bytes | None:
    message = consumer.poll(30)
    if message is None or message.error():
        raise TimeoutError("the bare round trip broke off")
    producer.poll(0)
    return message.value()
