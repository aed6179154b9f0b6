"""Trip prices across providers, invoices and reports."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal, SupportsFloat, TypedDict

from veilway import _client
from veilway._driver import Connected
from veilway._errors import InvalidInputError, VeilwayError

Scheme = Literal["ckks", "bfv", "bgv"]
Flow = Literal["platform", "providers"]

Leg = TypedDict(
    "Leg",
    {
        "provider": str,
        "plan": str,
        "from": str,
        "to": str,
        "minutes": SupportsFloat,
        "km": SupportsFloat,
        "depart": datetime | str,
        "route": str,
        "rider_category": str,
        "fare_media": str,
        "code": str,
        "passengers": int,
        "vehicle_type": str,
        "mode": Literal["walk", "bicycle", "car"],
    },
    total=False,
)
"""A ride with a `provider`, or with a `mode`, the traveller's own way, which is free."""


@dataclass(frozen=True)
class Receipt:
    """What a billing provider recorded."""

    total: Decimal
    currency: str
    tax_to_add: bool
    """Whether tax is still to be added to some of the total."""


@dataclass(frozen=True)
class Quote:
    """An itinerary's totals. A figure is None if any provider does not know its part."""

    total: Decimal
    currency: str
    tax_to_add: bool
    """Whether tax is still to be added to some of the total."""
    seconds: int | None
    metres: int | None
    co2_grams: int | None
    bundle_applied: bool | None = field(default=None, compare=False)
    """Whether the discount of `bundle` applied. None with no bundle, or if its node cannot say."""


class Quoting(Connected):
    """The part of `Client` that asks providers."""

    async def pin_provider(self, provider: str, signing_key: str) -> None:
        """Trusts `provider` only with this signing key, or one that follows from it by rotation.

        The key is hexadecimal. Get it from the provider itself. The device forgets a key that does
        not follow from it, and giving the same key again changes nothing.
        """
        await self._driver.run(lambda: self._native.pin_provider(provider, signing_key))

    async def quote(
        self,
        legs: Iterable[Leg],
        *,
        scheme: Scheme = _client.SCHEME,
        flow: Flow = "platform",
        bundle: str | None = None,
    ) -> Quote:
        """Prices a trip. Each provider sees only its own legs, and the platform none.

        Args:
            flow: Who adds up the encrypted figures.
            bundle: One of the trip's providers, to ask for its discount on the whole price.

        Raises:
            ProviderError: A provider cannot price a leg, or does not answer.
            ProviderKeyError: Its keys have changed with no explanation.
        """
        return (await self.compare([legs], scheme=scheme, flow=flow, bundle=bundle))[0]

    async def compare(
        self,
        itineraries: Iterable[Iterable[Leg]],
        *,
        scheme: Scheme = _client.SCHEME,
        flow: Flow = "platform",
        bundle: str | None = None,
    ) -> list[Quote]:
        """As `quote`, for up to 16 itineraries in one request. One that fails raises for all."""
        quotes = await self._driver.run(
            lambda: self._native.quote(_json_list(itineraries), scheme, _is_chained(flow), bundle)
        )
        return [Quote(**_priced(one)) for one in json.loads(quotes)]

    async def compare_each(
        self,
        itineraries: Iterable[Iterable[Leg]],
        *,
        scheme: Scheme = _client.SCHEME,
        flow: Flow = "platform",
        bundle: str | None = None,
    ) -> list[Quote | VeilwayError]:
        """For each of up to 64 itineraries, its quote or the error that `quote` would raise.

        It may take several requests. It raises only what concerns them all, such as `QuotaError`.
        `bundle` is asked for the itineraries that it has a leg in.
        """
        outcomes = await self._driver.run(
            lambda: self._native.compare_each(
                _json_list(itineraries), scheme, _is_chained(flow), bundle
            )
        )
        return [
            Quote(**_priced(json.loads(one))) if isinstance(one, str) else one for one in outcomes
        ]

    async def invoice(
        self,
        legs: Iterable[Leg],
        *,
        billing: str,
        account: str,
        reference: str,
        scheme: Scheme = _client.SCHEME,
    ) -> Receipt:
        """Has provider `billing` record the trip's price for `account`, without seeing its legs.

        An account is billed once for each `reference`, so the call is safe to repeat. With other
        legs, it raises a `ProviderError` whose code is `conflict`.
        """
        receipt = await self._driver.run(
            lambda: self._native.invoice(_json(legs), billing, account, reference, scheme)
        )
        return Receipt(**_priced(json.loads(receipt)))

    async def report(
        self, measure: str, usage: Mapping[str, int], *, scheme: Scheme = _client.SCHEME
    ) -> None:
        """Tells the operator one sum: each provider's private rate times the usage given for it."""
        await self._driver.run(lambda: self._native.report(measure, list(usage.items()), scheme))


def _is_chained(flow: Flow) -> bool:
    if flow not in ("platform", "providers"):
        raise InvalidInputError("flow must be platform or providers")
    return flow == "providers"


def _json_list(itineraries: Iterable[Iterable[Leg]]) -> str:
    return f"[{','.join(map(_json, itineraries))}]"


def _json(legs: Iterable[Leg]) -> str:
    def convert(value: Any) -> object:
        return value.isoformat() if isinstance(value, datetime) else float(value)

    try:
        return json.dumps([dict(leg) for leg in legs], default=convert, allow_nan=False)
    except (TypeError, ValueError):
        raise InvalidInputError("each leg must map its fields to text, numbers or a time") from None


def _priced(fields: dict[str, Any]) -> dict[str, Any]:
    total = Decimal(f"{fields.pop('amount')}e-{fields.pop('digits')}")
    return {"total": total, **fields}
