"""What admits a device to the relay, so that a message needs no look at the database."""

import hmac
import time
from enum import IntEnum
from typing import NamedTuple

from veilway_platform.jobs import Device
from veilway_platform.keys import Key
from veilway_platform.problems import Code, ProblemError


class Side(IntEnum):
    HOST = 0
    GUEST = 1

    @property
    def other(self) -> "Side":
        return Side.GUEST if self is Side.HOST else Side.HOST


class Seat(NamedTuple):
    session: str
    kind: str
    side: Side
    expires_at: int


class Tickets:
    def __init__(self, master: Key) -> None:
        self._key = master.derive("relay tickets")

    def issue(self, device: Device, seat: Seat) -> str:
        return self._sign(device, ".".join(map(str, seat)))

    def check(self, device: Device, ticket: str) -> Seat:
        text = ticket.rpartition(".")[0]
        if not hmac.compare_digest(self._sign(device, text).encode(), ticket.encode()):
            raise ProblemError(Code.FORBIDDEN, "this is no ticket of this device's")
        session, kind, side, expires_at = text.split(".")
        if int(expires_at) < time.time():
            raise ProblemError(Code.SESSION_OVER)
        return Seat(session, kind, Side(int(side)), int(expires_at))

    def _sign(self, device: Device, text: str) -> str:
        return (
            f"{text}.{hmac.digest(self._key, f'{device.id} {text}'.encode(), 'sha256')[:16].hex()}"
        )
