"""Turns a worker's CPU time and a job's bytes into priced usage."""

from collections.abc import Callable

from veilway_platform.billing.prices import price
from veilway_platform.billing.usage import Usage
from veilway_platform.jobs import Phase
from veilway_platform.settings import Settings


class Meter:
    """Gives each job all the CPU time since the last reading, other than that spent idle.

    A job is recorded before its reply is sent, so the sending is counted with the next job.
    """

    def __init__(self, settings: Settings, clock: Callable[[], float]) -> None:
        self._settings = settings
        self._clock = clock
        self._mark = clock()
        self._carried = 0.0
        self._has_tail = False

    def idle(self) -> None:
        elapsed = self._lap()
        if self._has_tail:
            self._carried, self._has_tail = elapsed, False

    def read(
        self,
        usage_id: str,
        tenant: str,
        kind: str,
        phase: Phase,
        *,
        transactions: int = 0,
        cpu_seconds: float = 0,
        bytes_in: int = 0,
        bytes_out: int = 0,
        protocol: str = "",
        venue: str = "",
    ) -> Usage:
        """`cpu_seconds` are any that were spent outside this process."""
        seconds = self._carried + self._lap() + cpu_seconds
        self._carried, self._has_tail = 0.0, True
        costs = price(self._settings, seconds, bytes_out)
        return Usage(
            id=usage_id,
            tenant=tenant,
            kind=kind,
            phase=phase,
            transactions=transactions,
            cpu_seconds=seconds,
            bytes_in=bytes_in,
            bytes_out=bytes_out,
            cpu_cost=costs.cpu,
            bytes_cost=costs.bytes,
            protocol=protocol,
            venue=venue,
        )

    def _lap(self) -> float:
        before, self._mark = self._mark, self._clock()
        return self._mark - before
