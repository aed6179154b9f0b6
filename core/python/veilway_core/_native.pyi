from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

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

SLOTS: int
MAX_ITINERARIES: int
MAX_LEGS: int

class Parameters:
    name: str
    purpose: str
    numbers: tuple[int, int, list[int], int, float]
    max_providers: int
    bound: int
    def __init__(self, name: str) -> None: ...
    def check(
        self, object: Literal["public", "relinearisation", "fresh", "result"], data: bytes, /
    ) -> None: ...
    def secret_key(self, seed: bytes) -> bytes: ...
    def public_key(self, seed: bytes) -> bytes: ...
    def decrypt(self, key: bytes, result: bytes, count: int) -> list[int]: ...

class QuoteRequest:
    parameters: str
    step: str
    providers: list[str]
    orders: list[bytes]
    chained: bool
    key: bytes
    relinearisation_key: bytes
    bill: tuple[str, bytes] | None
    measure: str
    entry: bytes
    sum: bytes
    def __init__(self, request: bytes) -> None: ...

class NodeKey:
    encryption_key: bytes
    signing_key: bytes
    def __init__(self, seed: bytes) -> None: ...
    def sign(self, context: bytes, message: bytes) -> bytes: ...
    def open_order(self, parameters: Parameters, key: bytes, sealed: bytes) -> bytes: ...
    def open_bill(self, parameters: Parameters, sealed: bytes) -> bytes: ...
    def billing_key(self, parameters: Parameters, commitment: bytes) -> bytes: ...
    def billing_secret(self, parameters: Parameters, reply_key: bytes) -> bytes: ...
    def seal_rate(
        self, parameters: Parameters, asked: tuple[bytes, str, bytes], rate: bytes, seed: bytes
    ) -> bytes: ...

def answers_reply(answers: list[bytes], entry: bytes = ..., key: bytes = ...) -> bytes: ...
def failure_reply(provider: str, cause: str, note: bytes) -> bytes: ...
def seal_note(reply_key: bytes, json: bytes) -> bytes: ...
def verify(key: bytes, context: bytes, signed: bytes) -> bytes: ...

class SessionRequest:
    step: str
    entry: bytes
    guest_key: bytes
    plan: bytes
    pack: bytes
    piece: int
    provider: str
    vector: str
    query: bytes
    def __init__(self, request: bytes) -> None: ...

def admit(session: bytes, ticket: str, dealer: bytes) -> bytes: ...
def answer_deal(
    request: bytes, dealer: bytes, entry: bytes, secret: bytes, ready: bytes
) -> bytes: ...
def corrections(plan: bytes, secret: bytes, piece: int) -> bytes: ...
def answer_match(vector: bytes, query: bytes, seed: bytes) -> bytes: ...
