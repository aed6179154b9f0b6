"""The CPU time and memory of a local platform's parts, as the system counts it."""

from contextlib import suppress

import psutil

from infra.stack.deployment import Deployment
from infra.stack.servers import Servers


def parts_of(servers: Servers, platform: Deployment) -> dict[str, int]:
    """Each one's process id."""
    own = {"kafka": servers.kafka, "redis": servers.redis, "postgresql": servers.postgresql}
    return {name: process.pid for name, process in (platform.processes | own).items()}


def cpu_by_part(parts: dict[str, int]) -> dict[str, float]:
    """In seconds, with their children's."""
    totals = dict.fromkeys(parts, 0.0)
    for name, pid in parts.items():
        for process in _family(pid):
            with suppress(psutil.NoSuchProcess):
                totals[name] += sum(process.cpu_times()[:4])
    return totals


def megabytes_by_part(parts: dict[str, int]) -> dict[str, float]:
    """A page that several processes share counts in equal parts."""
    totals = dict.fromkeys(parts, 0.0)
    for name, pid in parts.items():
        for process in _family(pid):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                totals[name] += process.memory_full_info().pss / 1e6
    return totals


def _family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
