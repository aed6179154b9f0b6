"""Starts one of the platform's processes: its logs, its metrics and its allocator."""

import ctypes
import sys

from prometheus_client import disable_created_metrics, start_http_server
from veilway_files import InputError
from veilway_runtime.logs import configure_logs

from veilway_platform.assembly import Platform, open_platform
from veilway_platform.metrics import PROCESSES
from veilway_platform.settings import Settings

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def start_process(settings: Settings, role: str) -> Platform:
    configure_logs(settings.log_level)
    PROCESSES.labels(role).set(1)
    _keep_freed_memory()
    if port := settings.metrics_port:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        try:
            start_http_server(port, settings.metrics_host)
        except OSError as error:
            raise InputError(f"cannot serve metrics on port {port}: {error.strerror}") from error
    return open_platform(settings)


def _keep_freed_memory() -> None:
    """Else glibc hands each job's megabytes back, and the next pays a fault for every page."""
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 32 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 8 << 20)
