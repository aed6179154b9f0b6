from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeAlias, final

from veilway_core.tasks import Rate

_Place: TypeAlias = tuple[float, float, str | None, str | None]
_Tile: TypeAlias = tuple[list[int], list[int], list[tuple[int, int]], list[bytes]]
_Issued: TypeAlias = tuple[bytes, int, bytes]

MAX_ACCESS_POINTS: int
MAX_NEIGHBOURS: int
MAX_REFERENCE_POINTS: int
MAX_TILES: int
MAX_TILE_WIDTH: int
TILE_ROWS: int

class ProtocolError(ValueError): ...

class Transfer:
    link: bytes
    number: int

class LinkStep:
    @final
    class Open:
        is_post_quantum: bool

    @final
    class SetUp:
        entry: bytes

class LinkRequest:
    step: LinkStep.Open | LinkStep.SetUp
    def __init__(self, request: bytes) -> None: ...
    def offer(self, entry: bytes, expires_at: int, secret: bytes) -> bytes: ...
    def set_up(self, secret: bytes, is_post_quantum: bool) -> tuple[LinkKeys, bytes]: ...

class LinkKeys:
    def __init__(self, secret: bytes, sealed: bytes, steps: int) -> None: ...
    def seal(self, secret: bytes) -> bytes: ...

class BatchTerms:
    key: bytes
    fixes: int
    def dump(self) -> bytes: ...
    @staticmethod
    def load(stored: bytes) -> BatchTerms: ...

class LocateStep:
    @final
    class Open: ...

    @final
    class Shares:
        entry: bytes

    @final
    class DirectRelease:
        entry: bytes

    @final
    class Batch:
        terms: BatchTerms

    @final
    class Slot:
        batch: bytes
        slot: int

    @final
    class Circuit:
        entry: bytes

    @final
    class StockRelease:
        entry: bytes

    @final
    class Ticket: ...

    @final
    class Query:
        entry: bytes
        transfer: Transfer

class LocateRequest:
    map_version: bytes
    step: (
        LocateStep.Open
        | LocateStep.Shares
        | LocateStep.DirectRelease
        | LocateStep.Batch
        | LocateStep.Slot
        | LocateStep.Circuit
        | LocateStep.StockRelease
        | LocateStep.Ticket
        | LocateStep.Query
    )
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
    def direct_fix_bytes(self) -> int: ...
    def stocked_fix_bytes(self) -> int: ...
    def listen(self, scans: Iterable[Sequence[tuple[str, float]]]) -> Signals: ...
    def signals(self) -> Signals: ...
    def with_rows(self, places: Sequence[_Place], rows: Signals) -> RadioMap: ...
    def locate_plain(self, scans: Signals) -> list[tuple[_Place, list[int]] | None]: ...
    def answer(self, request: bytes, entry: bytes, secret: bytes) -> bytes: ...
    def check_batch(self, request: bytes) -> int: ...
    def answer_batch(
        self, request: bytes, entry: bytes, expires_at: int, secret: bytes, ready_masks: bytes
    ) -> bytes: ...
    def answer_slot(
        self, batch_terms: BatchTerms, batch_secret: bytes, slot: int, entry: bytes, secret: bytes
    ) -> bytes: ...

class Signals:
    def strengths(self) -> list[float]: ...
    def merged(self, groups: Sequence[Sequence[int]]) -> tuple[Signals, list[int]]: ...

class Tiles:
    width: int
    parts: list[_Tile]
    def __init__(self, width: int, parts: Iterable[_Tile]) -> None: ...
    def __len__(self) -> int: ...
    @staticmethod
    def load(stored: bytes) -> Tiles: ...
    def dump(self) -> bytes: ...

class Tiler:
    def __init__(self, rows: Signals, columns: int) -> None: ...
    def tiles(self, count: int, width: int) -> Tiles: ...

class TiledMap:
    def __init__(self, radio_map: RadioMap, tiles: Tiles) -> None: ...
    def directory(self) -> bytes: ...
    def memory_bytes(self) -> int: ...
    def fix_bytes(self) -> int: ...
    def locate_plain(self, scans: Signals) -> list[tuple[_Place, list[int]] | None]: ...
    def locate_by_directory(self, scans: Signals) -> list[_Place | None]: ...
    def can_give(self, scans: Signals, index: int, neighbours: Sequence[int]) -> bool: ...
    def ticket(self, issued: _Issued) -> bytes: ...
    def answer(self, request: bytes, spent: _Issued, next: _Issued, link: LinkKeys) -> bytes: ...

def no_directory() -> bytes: ...
def masks(key: bytes, secret: bytes, count: int) -> bytes: ...
def encode(readings: Sequence[tuple[int, float]]) -> list[tuple[int, int]]: ...
def identifier(text: str) -> str: ...
def padded_identifier(text: str) -> str: ...
def bignum_backend() -> str: ...
def pool_cpu_seconds() -> float: ...

MIN_FACE_VALUES: int
MAX_FACE_VALUES: int

class FaceModel:
    digest: bytes
    def __init__(self, name: str, mean: Sequence[float], radius: float) -> None: ...
    def dump(self) -> bytes: ...
    def offer_ot(self, platform: bytes | None) -> bytes: ...
    def encode(self, embedding: Sequence[float]) -> list[int]: ...
    def encode_probe(self, embedding: Sequence[float]) -> list[int]: ...

class Enrolment:
    model: str
    digest: bytes
    profile: bytes
    key: bytes
    template: bytes
    def is_attested(self, user: str, attester: bytes) -> bool: ...
    def check(self, values: int) -> None: ...
    def attested_seed(self, user: str, grant: bytes, platform: bytes) -> bytes | None: ...

class FaceStep:
    @final
    class Enrol:
        grant: bytes
        enrolment: Enrolment

    @final
    class Delete:
        grant: bytes

    @final
    class Unlock:
        grant: bytes

    @final
    class Probe:
        profile: bytes
        nonce: str

    @final
    class Release:
        entry: bytes

    @final
    class Finish:
        entry: bytes

    @final
    class Share:
        grant: bytes
        enrolment: Enrolment
        transfer: Transfer

    @final
    class Confirm:
        grant: bytes
        enrolment: Enrolment

    @final
    class Multiply:
        profile: bytes
        nonce: str
        transfer: Transfer

    @final
    class Compare:
        entry: bytes
        transfer: Transfer

    @final
    class Decide:
        entry: bytes

class FaceRequest:
    user: str
    step: (
        FaceStep.Enrol
        | FaceStep.Delete
        | FaceStep.Unlock
        | FaceStep.Probe
        | FaceStep.Release
        | FaceStep.Finish
        | FaceStep.Share
        | FaceStep.Confirm
        | FaceStep.Multiply
        | FaceStep.Compare
        | FaceStep.Decide
    )
    def __init__(self, request: bytes) -> None: ...

class StoredTemplate:
    def __init__(self, *, key: bytes, content: bytes, values: int) -> None: ...

def randomisers(key: bytes, values: int, secret: bytes) -> bytes: ...
def answer_probe(
    request: bytes, template: StoredTemplate, entry: bytes, secret: bytes, ready: bytes
) -> bytes: ...
def answer_release(request: bytes, secret: bytes, threshold: int) -> bytes: ...
def is_by_ot(key: bytes) -> bool: ...
def answer_share(request: bytes, seed: bytes, values: int, link: LinkKeys) -> bytes: ...
def answer_multiply(
    request: bytes, template: StoredTemplate, entry: bytes, secret: bytes, link: LinkKeys
) -> bytes: ...
def answer_compare(request: bytes, secret: bytes, threshold: int, link: LinkKeys) -> bytes: ...
def is_accepted(request: bytes, secret: bytes) -> bool: ...
def verdict(request: bytes, accepted: bool, assertion: str) -> bytes: ...

SLOTS: int
MAX_ITINERARIES: int
MAX_LEGS: int
MAX_HANDOVERS: int
X_WING_KEY_BYTES: int
PERCENT_SCALE: float

class Purpose:
    SUM: ClassVar[Purpose]
    PRODUCT: ClassVar[Purpose]
    FLOODED: ClassVar[Purpose]

class Parameters:
    name: str
    purpose: Purpose
    scheme: int
    degree: int
    primes: list[int]
    plain_modulus: int
    scale: float
    max_providers: int
    bound: int
    def __init__(self, name: str) -> None: ...
    def check_public_key(self, data: bytes, /) -> None: ...
    def check_relinearisation_key(self, data: bytes, /) -> None: ...
    def check_fresh(self, data: bytes, /) -> None: ...
    def check_result(self, data: bytes, /) -> None: ...
    def secret_key(self, seed: bytes) -> bytes: ...
    def public_key(self, seed: bytes) -> bytes: ...
    def decrypt(self, key: bytes, result: bytes, count: int) -> list[int]: ...

class Parcel:
    provider: str
    sealed: bytes

class QuoteStep:
    @final
    class Price:
        chained: bool
        key: bytes
        relinearisation_key: bytes
        orders: list[Parcel]
        bill: Parcel | None

    @final
    class Key:
        provider: str
        commitment: bytes

    @final
    class Rates:
        measure: str
        providers: list[str]
        reply_key: bytes
        x_wing_key: bytes

    @final
    class Report:
        entry: bytes
        sum: bytes

class QuoteRequest:
    parameters: str
    step: QuoteStep.Price | QuoteStep.Key | QuoteStep.Rates | QuoteStep.Report
    def __init__(self, request: bytes) -> None: ...

class NodeKey:
    encryption_key: bytes
    x_wing_key: bytes
    signing_key: bytes
    def __init__(self, seed: bytes) -> None: ...
    def sign(self, context: bytes, message: bytes) -> bytes: ...
    def hand_over(self, next: bytes) -> bytes: ...
    def certify(self, handovers: list[bytes]) -> bytes: ...
    def open(self, context: bytes, sealed: bytes) -> bytes: ...
    def open_order(self, parameters: Parameters, key: bytes, sealed: bytes) -> bytes: ...
    def open_bill(self, parameters: Parameters, sealed: bytes) -> bytes: ...
    def billing_key(self, parameters: Parameters, commitment: bytes) -> bytes: ...
    def billing_secret(self, parameters: Parameters, reply_key: bytes) -> bytes: ...
    def seal_rate(self, parameters: Parameters, task: Rate, rate: bytes, seed: bytes) -> bytes: ...

def answers_reply(answers: list[bytes], entry: bytes = ..., key: bytes = ...) -> bytes: ...
def failure_reply(provider: str, cause: str, note: bytes) -> bytes: ...
def seal_note(reply_key: bytes, json: bytes) -> bytes: ...
def seal_to(x_wing_key: bytes, context: bytes, plaintext: bytes, seed: bytes) -> bytes: ...
def discount_slot(itineraries: int) -> int: ...
def vouch(
    parameters: Parameters, checksum_key: bytes, sealing_key: bytes, ciphertext: bytes
) -> bytes: ...
def is_vouched_for(
    parameters: Parameters, seed: bytes, providers: int, vouchers: list[bytes], total: bytes
) -> bool: ...
def lineage(encryption_key: bytes, signing_key: bytes, certificate: bytes) -> list[bytes]: ...
def verify(key: bytes, context: bytes, signed: bytes) -> bytes: ...

class SessionStep:
    @final
    class Open: ...

    @final
    class Join:
        session: bytes
        guest_key: bytes
        x_wing_key: bytes

    @final
    class Deal:
        session: bytes
        guest_key: bytes
        terms: bytes
        pack_terms: bytes

    @final
    class Triples:
        deal: bytes
        piece: int

    @final
    class Provider:
        provider: str
        vector: str
        query: bytes

class SessionRequest:
    step: (
        SessionStep.Open
        | SessionStep.Join
        | SessionStep.Deal
        | SessionStep.Triples
        | SessionStep.Provider
    )
    def __init__(self, request: bytes) -> None: ...

def admit(session: bytes, ticket: str, dealer: bytes) -> bytes: ...
def answer_deal(
    request: bytes,
    guest_x_wing_key: bytes,
    dealer: bytes,
    entry: bytes,
    secret: bytes,
    ready: bytes,
) -> bytes: ...
def corrections(terms: bytes, secret: bytes, piece: int) -> bytes: ...
def answer_match(vector: bytes, query: bytes, seed: bytes) -> bytes: ...
