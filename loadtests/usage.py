"""The CPU time of a local platform's parts, as the system counts it."""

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
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                totals[name] += sum(process.cpu_times()[:4])
    return totals
