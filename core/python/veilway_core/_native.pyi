from collections.abc import Iterable, Sequence
from typing import TypeAlias

_Place: TypeAlias = tuple[float, float, str | None, str | None]

KEY_BYTES: int
MAX_ACCESS_POINTS: int
MAX_NEIGHBOURS: int
MAX_REFERENCE_POINTS: int

class ProtocolError(ValueError): ...

class Header:
    map_version: bytes
    step: str
    mode: str
    entry: bytes
    slot: int
    fixes: int
    key: bytes
    def __init__(self, request: bytes) -> None: ...

class RadioMap:
    neighbours: int
    access_points: list[str]
    places: list[_Place]
    rows: list[tuple[list[int], list[int]]]
    allows_direct: bool
    def __init__(
        self,
        version: bytes,
        neighbours: int,
        access_points: Sequence[str],
        places: Sequence[_Place],
        rows: Iterable[tuple[Sequence[int], Sequence[int]]],
    ) -> None: ...
    @staticmethod
    def load(layout: bytes, signals: bytes) -> RadioMap: ...
    def dump(self) -> tuple[bytes, bytes]: ...
    def fix_bytes(self) -> tuple[int, int]: ...
    def locate_plain(
        self, scan: Sequence[tuple[str, float]], without: int | None = None
    ) -> _Place | None: ...
    def answer(self, request: bytes, entry: bytes, secret: bytes) -> bytes: ...
    def check_batch(self, request: bytes) -> int: ...
    def answer_batch(
        self, request: bytes, entry: tuple[bytes, int], secret: bytes, ready_masks: bytes
    ) -> bytes: ...
    def answer_slot(
        self, batch: tuple[bytes, bytes, int], slot: int, entry: bytes, secret: bytes
    ) -> bytes: ...

def masks(key: bytes, secret: bytes, count: int) -> bytes: ...
def encode(readings: Sequence[tuple[int, float]]) -> list[tuple[int, int]]: ...
def identifier(text: str) -> str: ...
def pool_cpu_seconds() -> float: ...

MIN_FACE_VALUES: int
MAX_FACE_VALUES: int

class FaceModel:
    digest: bytes
    def __init__(self, name: str, mean: Sequence[float], radius: float) -> None: ...
    def dump(self) -> bytes: ...
    def encode(self, embedding: Sequence[float]) -> list[int]: ...

class Enrolment:
    model: str
    digest: bytes
    profile: bytes
    key: bytes
    template: bytes
    def is_attested(self, user: str, attester: bytes) -> bool: ...
    def check(self, values: int) -> None: ...

class FaceHeader:
    user: str
    step: str
    entry: bytes
    profile: bytes
    nonce: str
    enrolment: Enrolment | None
    def __init__(self, request: bytes) -> None: ...

def randomisers(key: bytes, values: int, secret: bytes) -> bytes: ...
def answer_probe(
    request: bytes, enrolled: tuple[bytes, bytes, int], entry: bytes, secret: bytes, ready: bytes
) -> bytes: ...
def answer_release(request: bytes, secret: bytes, threshold: int) -> bytes: ...
def is_accepted(request: bytes, secret: bytes) -> bool: ...
def verdict(assertion: str | None) -> bytes: ...
