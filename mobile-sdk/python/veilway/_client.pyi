from datetime import timedelta
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

_T = TypeVar("_T")
_Step: TypeAlias = Request | Wait | Progress | Done[_T]

FULL_BATCH: int

class Request:
    method: str
    path: str
    headers: list[tuple[str, str]]
    body: bytes
    fresh_token: bool

class Wait:
    seconds: float

class Progress:
    done: int
    total: int

class Done(Generic[_T]):
    value: _T

class Operation(Generic[_T]):
    def resume(self) -> _Step[_T]: ...
    def receive(
        self, status: int, retry_after: str | None, location: str | None, body: bytes
    ) -> _Step[_T]: ...
    def fail(self, cause: str) -> _Step[_T]: ...

class Venue:
    def locate(
        self, scan: list[tuple[str, float]]
    ) -> Operation[tuple[float, float, str | None, str | None, list[int], bool]]: ...
    def prepare(self, fixes: int, batch: int) -> Operation[int]: ...
    def stock(self) -> int: ...

class Client:
    def __init__(self, directory: Path, key: bytes, patience: timedelta) -> None: ...
    def traffic(self) -> tuple[int, int, int]: ...
    def venue(self, name: str) -> Venue: ...
