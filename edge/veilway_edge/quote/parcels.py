"""What a device seals to a provider, and the notes that go back to it."""

from collections.abc import Callable
from typing import Annotated

import msgspec
import structlog
from msgspec import Meta
from prometheus_client import Counter
from veilway_core import ProtocolError
from veilway_core.providers import NodeKey, seal_note
from veilway_core.tasks import Answer, Failure

from veilway_edge.fares import FareError
from veilway_edge.provider import Provider

HexKey = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]

# What the core pads a note to.
_NOTE_BYTES = 2_048

_DOWNGRADES = Counter(
    "veilway_edge_downgrades",
    "Orders and bills from apps that were not given the X-Wing key, now or earlier",
    ["when"],
)
# Prometheus sees no increase in a series that first appears at one.
_DOWNGRADES.labels("now")
_DOWNGRADES.labels("earlier")

_log = structlog.get_logger()


class Parcel(msgspec.Struct, kw_only=True):
    """What an order and a bill both have."""

    reply_key: HexKey
    currency: str
    is_fallback: bool = False
    """Whether the device sealed this to X25519 only because it was shown no certificate."""
    is_after_fallback: bool = False
    """Whether it has sealed an earlier one so, which may have been kept from this node."""

    def check(self, provider: Provider) -> None:
        """Raises what to refuse it with."""
        if self.is_fallback or self.is_after_fallback:
            when = "now" if self.is_fallback else "earlier"
            _DOWNGRADES.labels(when).inc()
            _log.warning("an app was not given this node's post-quantum key", when=when)
        if self.is_fallback and provider.is_certified:
            raise FareError("downgraded", "it has a post-quantum key, and was listed without")
        if self.currency != (own := provider.pricer.currency):
            raise FareError("currency", f"it charges in {own}, and currencies cannot be mixed")

    def note(self, content: dict[str, object]) -> bytes:
        """Only the device can read it, and all are of one size."""
        return seal_note(bytes.fromhex(self.reply_key), msgspec.json.encode(content))

    def refusal_note(self, error: FareError, *others: FareError) -> bytes:
        """It has as many of `others` as leave its size the same. The device asks again for more."""
        told = list(map(_told, others))
        while told and len(msgspec.json.encode(_told(error) | {"others": told})) > _NOTE_BYTES:
            told.pop()
        return self.note(_told(error) | ({"others": told} if told else {}))

    def refusal(self, error: FareError, *others: FareError) -> Answer:
        """The platform learns that it is one, though not why."""
        return Answer(failure=Failure.REFUSED, note=self.refusal_note(error, *others))


def _told(error: FareError) -> dict[str, object]:
    return {"code": error.code[:64], "detail": str(error)[:450]}


class WrongKeyError(Exception):
    """What was sealed to this provider opens under none of its keys."""


def open_parcel(provider: Provider, attempt: Callable[[NodeKey], bytes]) -> tuple[NodeKey, bytes]:
    for key in provider.keys:
        try:
            return key, attempt(key)
        except ProtocolError:
            continue
    raise WrongKeyError
