"""The one job of `statistics`. The providers do the rest among themselves, through the gateway."""

import msgspec
from veilway_core.providers import NodeKey
from veilway_core.tasks import RoundTerms

from veilway_platform.jobs import Lane, Step
from veilway_platform.keys import Key

KIND = "statistics"

FUSE = Step(KIND, "fuse", 0, Lane.PREPARE)


class Fusion(msgspec.Struct):
    terms: RoundTerms
    min_trips: int
    partial_decryptions: list[bytes]
    bytes_in: int
    """Those of the earlier phases, for the meter."""
    bytes_out: int


def worker_key(master: Key, terms: RoundTerms) -> NodeKey:
    """What the round's partial decryptions are sealed to, past Redis and Kafka."""
    return NodeKey(master.derive(KIND, terms.round))
