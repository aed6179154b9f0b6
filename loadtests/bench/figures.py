"""What a benchmark reports, and the clocks that it reads."""

import ctypes
import time
from dataclasses import dataclass

_LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: float | None
    met: bool | None
    """None where no target applies."""
    basis: str
    """The measurements behind the value."""


def at_least(name: str, value: float, target: float | None, basis: str = "") -> Figure:
    return Figure(name, value, target, None if target is None else value >= target, basis)


def at_most(name: str, value: float, target: float | None, basis: str = "") -> Figure:
    return Figure(name, value, target, None if target is None else value <= target, basis)


def cpu_seconds(pid: int) -> float:
    """Another process's CPU time, to the nanosecond."""
    clock = ctypes.c_int()
    if _LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value)


def ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds >= 0.01 else 2}f} ms"
