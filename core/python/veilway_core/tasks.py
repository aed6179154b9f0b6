"""What the platform asks of an edge node, and what it answers: MessagePack, with named fields.

Nodes upgrade on their own, so tags and fields keep their names, and a new field has a default.
"""

from datetime import date
from enum import StrEnum
from typing import Literal

import msgspec

Phase = Literal["commit", "reveal", "encrypt", "show", "decrypt"]

HOURS = 24
MAX_CELLS = 8_000
MIN_PROVIDERS, MAX_PROVIDERS = 3, 10


class Price(msgspec.Struct, tag="Price"):
    """Gets the provider's encrypted figures, added to any that came before."""

    parameters: str
    key: bytes
    order: bytes
    bundle: list[str] = []
    """All the providers, if this one is asked for a bundle discount. That is a second part."""
    relinearisation_key: bytes = b""
    """If given, the provider applies that discount itself."""


class BillingKey(msgspec.Struct, tag="BillingKey"):
    parameters: str
    commitment: bytes


class Bill(msgspec.Struct, tag="Bill"):
    parameters: str
    bill: bytes
    total: bytes
    vouchers: list[bytes] = []
    """One from each of the trip's providers, in the order of the request."""


class Rate(msgspec.Struct, tag="Rate"):
    parameters: str
    key: bytes
    measure: str
    reply_key: bytes
    x_wing_key: bytes = b""
    """What the rate is sealed to in place of `reply_key`, unless the app is of release 1."""


class Match(msgspec.Struct, tag="Match"):
    vector: str
    query: bytes


class Grid(msgspec.Struct, frozen=True):
    """Cells are numbered along each row, from the south-west."""

    south: float
    west: float
    north: float
    east: float
    rows: int
    columns: int


class RoundTerms(msgspec.Struct, frozen=True):
    """What a round of statistics fixes. Its vector is trips and seconds, by hour and then
    by cell."""

    round: str
    roster: list[tuple[str, bytes]]
    """Each provider's name and signing key."""
    first_day: date
    last_day: date
    zone: str
    grid: Grid | None

    @property
    def cells(self) -> int:
        return self.grid.rows * self.grid.columns if self.grid else 0


class Statistics(msgspec.Struct, tag="Statistics"):
    terms: RoundTerms
    phase: Phase
    worker_key: bytes = b""
    """The X-Wing key that the partial decryption is sealed to."""


Task = Price | BillingKey | Bill | Rate | Match | Statistics


class Delivery(msgspec.Struct):
    id: str
    """Random, and all that a provider knows the transaction by."""
    deadline: float
    task: Task
    earlier: list[bytes]
    """The running sum, or every provider's answer in the last phase."""


class Failure(StrEnum):
    """Why a task has no answer, as far as the platform may know."""

    REFUSED = "refused"
    WRONG_KEY = "wrong-key"
    BAD_REQUEST = "bad-request"
    FAILED = "failed"
    NO_RATE = "no-rate"
    NO_BILLING = "no-billing"
    NO_VECTOR = "no-vector"
    BAD_TERMS = "bad-terms"
    OTHER_ROSTER = "other-roster"
    BAD_LOG = "bad-log"
    BAD_PEER = "bad-peer"
    # Only the platform gives these.
    SILENT = "silent"
    MALFORMED = "malformed"


class Answer(msgspec.Struct):
    parts: list[bytes] = []
    failure: str = ""
    """A `Failure`, or one that only a later release knows."""
    note: bytes = b""
    """The rest of the cause, sealed for the device."""
    voucher: bytes = b""
    """For a part of an invoice, sealed for the billing provider."""
