"""Sessions between two devices: meetings, shared contacts, matching, and any circuit."""

import hashlib
import json
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal

from veilway import _client
from veilway._driver import Card, Connected, Driver
from veilway._errors import InvalidInputError
from veilway._meet import Area, Event, Meeting, Place, day_slots, time_zone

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

    wait: float = 600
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
        self.terms = _terms(json.loads(native.terms()), native.starts())
        self._choices: Choices = self

    @property
    def link(self) -> str:
        """For the guest alone, as a QR code for instance. It is good for 30 minutes, and once."""
        return self._native.link()

    async def free_slots(self, events: Iterable[Event]) -> list[datetime]:
        """The starts of the slots that both have free."""
        if self.terms.area:
            raise InvalidInputError("the invitation is for the nearest meeting")
        return list(map(self._time, await self._run("meet", _diary(events, None))))

    async def nearest_meeting(self, events: Iterable[Event], *, home: Place) -> Meeting | None:
        """The slot with the least travel, if the two can reach each other in any."""
        if self.terms.kind == "meet" and not self.terms.area:
            raise InvalidInputError("the invitation is for free slots")
        found = await self._run("meet", _diary(events, home))
        return found and Meeting(self._time(found["start"]), *found["near_next"])

    async def common_numbers(self, numbers: Iterable[str]) -> list[str]:
        """Those of these E.164 numbers that the other side has too."""
        return list(await self._run("contacts", list(numbers)))

    async def product(self, vector: Iterable[int]) -> int:
        """The scalar product with the other side's vector."""
        return int(await self._run("match", _entries(vector)))

    async def outputs(self, circuit: str, values: Iterable[int]) -> list[int]:
        """A Bristol Fashion circuit's. The host gives its first value, and the guest the others."""
        try:
            given = [
                list(value.to_bytes(value.bit_length() // 8 + 1, "little")) for value in values
            ]
        except (AttributeError, OverflowError):
            raise InvalidInputError("a circuit's values are whole numbers from 0") from None
        outputs = await self._run("circuit", {"text": circuit, "values": given})
        return [int.from_bytes(value, "little") for value in outputs]

    async def _run(self, kind: str, given: object) -> Any:
        chosen = self._choices
        options = chosen.wait, chosen.allow_semi_honest, list(chosen.trusted_cards)
        return json.loads(
            await self._driver.run(
                self._native.run(_json({kind: given}), *options), card=chosen.card
            )
        )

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
        hours: tuple[time, time] = (time(8), time(22)),
        minutes: int = 15,
        area: Area | None = None,
        triples: Triples = "authenticated",
    ) -> AsyncSession:
        """Asks for the common free slots, or with an `area`, for the one with the least travel."""
        days = day_slots(first_day, last_day, time_zone(zone), hours, minutes)
        terms = {"zone": zone, "minutes": minutes, "days": days, "area": area and vars(area)}
        return await self._invite({"meet": terms}, triples)

    async def invite_contacts(
        self,
        *,
        by_circuit: bool = False,
        limit: int | None = None,
        triples: Triples = "authenticated",
    ) -> AsyncSession:
        """Asks for the common numbers. Each side could test `limit` guesses, so keep it low.

        It is 4,096 by default and 32,768 at most, or 1,024 by circuit.
        """
        limit = (1_024 if by_circuit else 4_096) if limit is None else limit
        return await self._invite({"contacts": {"by_circuit": by_circuit, "limit": limit}}, triples)

    async def invite_match(self, length: int, *, largest: Literal[1, 255] = 1) -> AsyncSession:
        """Asks for the scalar product of two vectors of bits, or of bytes."""
        return await self._invite(
            {"match": {"length": length, "bytes": _is_bytes(largest)}}, "authenticated"
        )

    async def invite_circuit(
        self, circuit: str, *, triples: Triples = "authenticated"
    ) -> AsyncSession:
        """Asks for the outputs of a Bristol Fashion circuit, which the guest must also have."""
        return await self._invite(
            {"circuit": hashlib.sha256(circuit.encode()).hexdigest()}, triples
        )

    def invitation(self, link: str) -> AsyncSession:
        """Reads an invitation as its guest. Nothing is sent."""
        return AsyncSession(self._native.invitation(link), self._driver)

    async def match(
        self, provider: str, name: str, vector: Iterable[int], *, largest: Literal[1, 255] = 1
    ) -> int:
        """The scalar product with a provider's vector called `name`, which only this device
        learns."""
        operation = self._native.match_provider(
            provider, name, bytes(_entries(vector)), _is_bytes(largest)
        )
        return await self._driver.run(operation)

    async def _invite(self, ask: dict[str, object], triples: Triples) -> AsyncSession:
        return AsyncSession(
            await self._driver.run(self._native.invite(_json({"ask": ask, "triples": triples}))),
            self._driver,
        )


def _terms(document: dict[str, Any], starts: list[int]) -> Terms:
    ((kind, asked),), triples = document["ask"].items(), document["triples"]
    if kind == "meet":
        zone, area = time_zone(asked["zone"]), asked["area"]
        area = area and Area(
            tuple(area["south_west"]), tuple(area["north_east"]), area["km_per_hour"]
        )
        return Terms(
            kind,
            triples,
            tuple(datetime.fromtimestamp(start, zone) for start in starts),
            asked["minutes"],
            area,
        )
    if kind == "match":
        return Terms(kind, None, limit=asked["length"], largest=255 if asked["bytes"] else 1)
    if kind == "contacts":
        return Terms(kind, triples if asked["by_circuit"] else None, **asked)
    return Terms(kind, triples, sha256=asked)


def _diary(events: Iterable[Event], home: Place | None) -> dict[str, object]:
    times = (
        (int(event.start.timestamp()), int(event.end.timestamp()), event.place) for event in events
    )
    return {"events": list(times), "home": home}


def _entries(vector: Iterable[int]) -> list[int]:
    try:
        return list(
            bytes(
                operator.index(entry.item() if hasattr(entry, "item") else entry)
                for entry in vector
            )
        )
    except (TypeError, ValueError):
        raise InvalidInputError("a vector's entries are whole numbers from 0 to 255") from None


def _is_bytes(largest: int) -> bool:
    if largest not in (1, 255):
        raise InvalidInputError("largest must be 1 or 255")
    return largest == 255


def _json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise InvalidInputError("a value has the wrong type, or is not a number") from None
