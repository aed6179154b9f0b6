"""Child processes that end with their parent."""

import ctypes
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")

HOST = "127.0.0.1"

DEADLINE_SECONDS = 300
"""For whatever is sure to happen. It bounds only a failure, so it suits the busiest machine."""

_STOP_SECONDS = 120
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)
_reservations: list[socket.socket] = []


def free_port(preferred: int = 0) -> int:
    """Below the range that outgoing ports come from, so it stays free over a restart.

    A socket named after it keeps it from other callers, in any process, until this one ends.
    """
    for port in filter(None, [preferred, *range(20_000 + len(_reservations), 32_000)]):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as reservation:
            reservation.bind(f"\0veilway-port-{port}")
            socket.create_server((HOST, port)).close()
            _reservations.append(reservation.dup())
            return port
    raise RuntimeError("no port is free")


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
        return True
    return False


def wait_until(
    condition: Callable[[], T | None], what: str, seconds: float = DEADLINE_SECONDS
) -> T:
    """The first true value that `condition` gives."""
    start = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - start) > seconds:
            raise TimeoutError(f"gave up waiting for {what}")
        # Asking takes CPU from the work that is waited for, so a long wait asks less often.
        time.sleep(min(0.05 + waited / 20, 0.25))
    return value


class Process:
    """Start it from the main thread: Linux ends it when the thread that started it ends."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        *,
        ready: Callable[[], object] = lambda: True,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        stop_signal: int = signal.SIGTERM,
    ) -> None:
        self.log = log
        self._command, self._ready, self._env = command, ready, env
        self._user, self._stop_signal = user, stop_signal
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._child
        return self._child.pid

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self, *, wait: bool = True) -> None:
        if not self.is_running:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("ab") as output:
                self._child = subprocess.Popen(
                    self._command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd="/",
                    env=self._env,
                    user=self._user,
                    preexec_fn=self._end_with_parent if sys.platform == "linux" else None,
                )
        if wait:
            wait_until(lambda: not self.is_running or self._ready(), self.log.stem)
            if not self.is_running:
                raise RuntimeError(f"{self.log.stem} ended:\n{self.log.read_text()[-2000:]}")

    def stop(self) -> int | None:
        """Asks it to end, and returns its exit status."""
        if self._child is None:
            return None
        self._child.send_signal(self._stop_signal)
        try:
            return self._child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            return self._child.returncode

    def kill(self) -> None:
        """A crash: it and its children get no chance to clean up."""
        if self._child and self.is_running:
            # Else it could start a child between the listing and its end.
            self._child.send_signal(signal.SIGSTOP)
            children = psutil.Process(self.pid).children(recursive=True)
            self._child.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self._child.wait()
            wait_until(lambda: not any(map(_is_alive, children)), "a killed process's children")

    def _end_with_parent(self) -> None:
        _LIBC.prctl(_PR_SET_PDEATHSIG, int(self._stop_signal))


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
