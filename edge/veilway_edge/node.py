"""The running node: threads that wait for tasks, and one that follows its files."""

import random
import threading
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import structlog
from prometheus_client import Counter, Gauge, Histogram, start_http_server
from veilway_core import ProtocolError, tasks
from veilway_core.tasks import Failure
from veilway_files import InputError

from veilway_edge.link import Link, LinkError
from veilway_edge.match.answers import answer_match
from veilway_edge.provider import Loader, Provider
from veilway_edge.quote import answers as quote
from veilway_edge.quote import billing
from veilway_edge.quote.parcels import WrongKeyError
from veilway_edge.statistics.answers import answer_statistics

_QUOTE_THREADS = 4
_LONGEST_PAUSE = 5.0
_DRAIN_SECONDS = 20

_TASKS = Counter("veilway_edge_tasks", "Tasks, by cause of failure or ok", ["task", "outcome"])
_SECONDS = Histogram("veilway_edge_task_seconds", "Time to work a task out", ["task"])
_CONNECTED = Gauge("veilway_edge_connected", "1 if the last call to the platform worked")
_STALE = Gauge("veilway_edge_stale", "1 if the files have changed and cannot be loaded")

_log = structlog.get_logger()


class Node:
    def __init__(self, config: Path) -> None:
        self._loader = Loader(config)
        self._provider = self._loader.load()
        self._link = Link(self._provider.config)
        self._published: object = None
        self._is_certified = False
        self._publishing = threading.Lock()
        self._busy: set[int] = set()
        self.stopping = threading.Event()

    def run(self) -> None:
        """Until `stopping` is set, and the tasks in hand are answered."""
        config = self._provider.config
        if config.metrics_port:
            try:
                start_http_server(config.metrics_port, config.metrics_host)
            except OSError as error:
                raise InputError(
                    f"cannot serve metrics on port {config.metrics_port}: {error.strerror}"
                ) from None
        if self._provider.shares_directory is None:
            _log.warning("no share of an invoice is recorded: set `shares` to a writable directory")
        for mailbox in ["statistics", *["quote"] * _QUOTE_THREADS]:
            threading.Thread(target=self._serve, args=[mailbox], daemon=True).start()
        while not self.stopping.wait(self._provider.config.reload_seconds):
            self._reload()
            self._announce()
        end = time.monotonic() + _DRAIN_SECONDS
        while self._busy and time.monotonic() < end:
            time.sleep(0.05)

    def _reload(self) -> None:
        """Files that cannot be loaded leave the node as it was."""
        try:
            provider = self._loader.load()
            self._link.follow(provider.config)
            if provider is not self._provider:
                self._provider = provider
                _log.info("reloaded")
            _STALE.set(0)
        except InputError as error:
            _STALE.set(1)
            _log.warning("keeping the files as they were", cause=str(error))

    def _announce(self) -> None:
        try:
            if self._published is (provider := self._provider):
                # The platform may since have been upgraded or restored, or have reset the keys.
                self._certify(provider)
            else:
                self._publish()
        except LinkError:
            self._published = None  # The polling threads try again, and report it.

    def _publish(self) -> None:
        with self._publishing:
            if self._published is not (provider := self._provider):
                if not self._certify(provider):
                    _log.warning("the keys are listed unsigned until the platform is upgraded")
                self._link.publish(provider.profile())
                self._published = provider
                _CONNECTED.set(1)
                _log.info("connected")

    def _certify(self, provider: Provider) -> bool:
        """A platform that has taken a certificate once cannot pass for release 1 again."""
        if is_taken := self._link.certify(provider.public_keys(), provider.certificate):
            self._is_certified = True
        return is_taken

    def _serve(self, mailbox: str) -> None:
        pause = 0.0
        while not self.stopping.wait(pause * random.uniform(0.5, 1)):
            if mailbox == "statistics" and self._provider.config.statistics is None:
                pause = 1
                continue
            try:
                self._publish()
                if delivery := self._link.take(mailbox):
                    self._busy.add(threading.get_ident())
                    self._handle(delivery)
                pause = 0
            except LinkError as error:
                if not pause:
                    _log.warning("disconnected", cause=str(error))
                # The platform may have been restored, and lost what was published.
                self._published, pause = None, min(_LONGEST_PAUSE, 2 * pause or 0.2)
                _CONNECTED.set(0)
            except Exception:
                _log.exception("a delivery cannot be read")
                pause = 0.2
            finally:
                self._busy.discard(threading.get_ident())

    def _handle(self, sent: bytes) -> None:
        delivery = msgspec.msgpack.decode(sent, type=tasks.Delivery)
        name = type(delivery.task).__name__.lower()
        with _SECONDS.labels(name).time():
            try:
                answer = self._answer(delivery)
            except WrongKeyError:
                answer = tasks.Answer(failure=Failure.WRONG_KEY)
            except (ProtocolError, msgspec.DecodeError):
                answer = tasks.Answer(failure=Failure.BAD_REQUEST)
            except BaseException:  # A hook may raise anything, and a panic in Rust is no Exception.
                _log.exception("task failed", task=name)
                answer = tasks.Answer(failure=Failure.FAILED)
        _TASKS.labels(name, answer.failure or "ok").inc()
        self._link.answer(delivery.id, answer)

    def _answer(self, delivery: tasks.Delivery) -> tasks.Answer:
        provider = replace(self._provider, is_certified=self._is_certified)
        match task := delivery.task:
            case tasks.Price():
                return quote.answer_price(provider, task, delivery.earlier)
            case tasks.BillingKey():
                return billing.answer_billing_key(provider, task)
            case tasks.Bill():
                return billing.answer_bill(provider, task)
            case tasks.Rate():
                return quote.answer_rate(provider, task)
            case tasks.Match():
                return answer_match(provider, task)
            case tasks.Statistics():
                return answer_statistics(provider, task, delivery.earlier)
