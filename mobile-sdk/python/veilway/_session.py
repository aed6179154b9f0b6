"""Sessions between two devices: meetings, shared contacts, matching, and any circuit."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal, TypeVar

from veilway import _client
from veilway._driver import Card, Connected, Driver
from veilway._errors import InvalidInputError, checked_arguments
from veilway._meet import Area, Event, Meeting, Place, meeting_days, time_zone

T = TypeVar("T")

Triples = Literal["authenticated", "dealer", "ot", "card"]


@dataclass(frozen=True)
class Terms:
    """What an invitation asks. Only the fields of its own kind are set."""

    kind: Literal["meet", "contacts", "match", "circuit"]
    triples: Triples | None
    """None where there is no circuit. A peer could then give a wrong result unnoticed."""
    slots: tuple[datetime, ...] = ()
    minutes: int | None = None
    area: Area | None = None
    limit: int | None = None
    """The most numbers that either side may give, or a vector's length."""
    by_circuit: bool = False
    largest: int | None = None
    """A vector's largest entry."""
    sha256: str | None = None
    """A circuit's."""


class Choices:
    """What a side may set before it takes part."""

    wait: float = _client.WAIT
    """The seconds to wait for the other side to start."""
    card: Card | None = None
    """For a host whose triples are from a smartcard: sends it an APDU, and gives its reply."""
    allow_semi_honest = False
    """For a guest: whether to accept triples with which the host could cheat."""
    trusted_cards: Sequence[bytes] = ()
    """For a guest: the public keys of the smartcards that may deal."""


class AsyncSession(Choices):
    """An invitation. Each side calls the method of its kind once, and both get the same result.

    For a guest, that call is the consent: show `terms` first.
    """

    def __init__(self, native: _client.Session, driver: Driver) -> None:
        self._native, self._driver = native, driver
        self.terms = _terms(json.loads(native.terms()))
        self._choices: Choices = self

    @property
    def link(self) -> str:
        """For the guest alone, as a QR code for instance. It is good for 30 minutes, and once."""
        return self._native.link()

    async def free_slots(self, events: Iterable[Event]) -> list[datetime]:
        """The starts of the slots that both have free."""
        starts = await self._run(lambda chosen: self._native.free_slots(_times(events), chosen))
        return list(map(self._time, starts))

    async def nearest_meeting(self, events: Iterable[Event], *, home: Place) -> Meeting | None:
        """The slot with the least travel, if the two can reach each other in any."""
        found = await self._run(
            lambda chosen: self._native.nearest_meeting(_times(events), home, chosen)
        )
        if found is None:
            return None
        start, host_near_next, guest_near_next = found
        return Meeting(self._time(start), host_near_next, guest_near_next)

    async def common_numbers(self, numbers: Iterable[str]) -> list[str]:
        """Those of these E.164 numbers that the other side has too, in whichever form."""
        return await self._run(lambda chosen: self._native.common_numbers(list(numbers), chosen))

    async def product(self, vector: Iterable[int]) -> int:
        """The scalar product with the other side's vector."""
        return await self._run(lambda chosen: self._native.product(_entries(vector), chosen))

    async def outputs(self, circuit: str, values: Iterable[int]) -> list[int]:
        """A Bristol Fashion circuit's. The host gives its first value, and the guest the others."""
        outputs = await self._run(
            lambda chosen: self._native.outputs(circuit, _little_endian(values), chosen)
        )
        return [int.from_bytes(value, "little") for value in outputs]

    async def _run(self, start: Callable[[Choices], _client.Operation[T]]) -> T:
        return await self._driver.run(lambda: start(self._choices), card=self._choices.card)

    def _time(self, seconds: int) -> datetime:
        return datetime.fromtimestamp(seconds, self.terms.slots[0].tzinfo)


class Inviting(Connected):
    """The part of `Client` that computes with another party."""

    async def invite_meet(
        self,
        first_day: date,
        last_day: date,
        *,
        zone: str,
        hours: tuple[time, time] = (time(_client.FROM_HOUR), time(_client.UNTIL_HOUR)),
        minutes: int = _client.MINUTES,
        area: Area | None = None,
        triples: Triples = _client.TRIPLES,
    ) -> AsyncSession:
        """Asks for the common free slots, or with an `area`, for the one with the least travel."""

        def start() -> _client.Operation[_client.Session]:
            days = meeting_days(first_day, last_day, time_zone(zone), hours)
            bounds = (area.south_west, area.north_east, area.km_per_hour) if area else None
            return self._native.invite_meet(zone, days, minutes, bounds, triples)

        return await self._invite(start)

    async def invite_contacts(
        self,
        *,
        by_circuit: bool = False,
        limit: int | None = None,
        triples: Triples = _client.TRIPLES,
    ) -> AsyncSession:
        """Asks for the common numbers. Each side could test `limit` guesses, so keep it low.

        It is 4,096 by default and 32,768 at most, or 1,024 by circuit. An Argentine or a German
        mobile number takes two places, so that it is found in its other form too.
        """
        return await self._invite(lambda: self._native.invite_contacts(by_circuit, limit, triples))

    async def invite_match(
        self, length: int, *, largest: Literal[1, 255] = _client.LARGEST
    ) -> AsyncSession:
        """Asks for the scalar product of two vectors of bits, or of bytes."""
        return await self._invite(lambda: self._native.invite_match(length, largest))

    async def invite_circuit(
        self, circuit: str, *, triples: Triples = _client.TRIPLES
    ) -> AsyncSession:
        """Asks for the outputs of a Bristol Fashion circuit, which the guest must also have."""
        return await self._invite(lambda: self._native.invite_circuit(circuit, triples))

    @checked_arguments()
    def invitation(self, link: str) -> AsyncSession:
        """Reads an invitation as its guest. Nothing is sent."""
        return AsyncSession(self._native.invitation(link), self._driver)

    async def match(
        self,
        provider: str,
        name: str,
        vector: Iterable[int],
        *,
        largest: Literal[1, 255] = _client.LARGEST,
    ) -> int:
        """The scalar product with a provider's vector called `name`, which only this device
        learns."""
        return await self._driver.run(
            lambda: self._native.match_provider(provider, name, _entries(vector), largest)
        )

    async def _invite(
        self, start: Callable[[], _client.Operation[_client.Session]]
    ) -> AsyncSession:
        return AsyncSession(await self._driver.run(start), self._driver)


def _terms(fields: dict[str, Any]) -> Terms:
    zone_name, slots, area = fields.pop("zone"), fields.pop("slots"), fields.pop("area")
    zone = None if zone_name is None else time_zone(zone_name)
    return Terms(
        slots=tuple(datetime.fromtimestamp(start, zone) for start in slots),
        area=area
        and Area(tuple(area["south_west"]), tuple(area["north_east"]), area["km_per_hour"]),
        **fields,
    )


def _times(events: Iterable[Event]) -> list[tuple[int, int, Place | None]]:
    return [(int(one.start.timestamp()), int(one.end.timestamp()), one.place) for one in events]


def _entries(vector: Iterable[int]) -> bytes:
    try:
        return bytes(
            operator.index(entry.item() if hasattr(entry, "item") else entry) for entry in vector
        )
    except (TypeError, ValueError):
        raise InvalidInputError("a vector's entries are whole numbers from 0 to 255") from None


def _little_endian(values: Iterable[int]) -> list[bytes]:
    try:
        return [value.to_bytes(value.bit_length() // 8 + 1, "little") for value in values]
    except (AttributeError, OverflowError):
        raise InvalidInputError("a circuit's values are whole numbers from 0") from None
