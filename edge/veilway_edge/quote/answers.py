"""A provider's figures for a quote or an invoice, and its rate for a report."""

import secrets
from typing import Annotated

import msgspec
from msgspec import Meta
from veilway_core import quote
from veilway_core.cryptosystem import cryptosystem
from veilway_core.tasks import Answer, Failure, Price, Rate

from veilway_edge.fares import FareError, Leg
from veilway_edge.pricing import Figures
from veilway_edge.provider import Provider
from veilway_edge.quote.parcels import HexKey, Parcel, open_parcel

_Run = Annotated[list[Leg], Meta(min_length=1, max_length=quote.MAX_LEGS)]
_NO_DISCOUNT, _DISCOUNT = 1, 2


class _VoucherKeys(msgspec.Struct):
    checksum: HexKey
    sealing: HexKey


class _Order(Parcel):
    price_only: bool
    itineraries: Annotated[list[list[_Run]], Meta(min_length=1, max_length=quote.MAX_ITINERARIES)]
    voucher_keys: _VoucherKeys | None = None

    def __post_init__(self) -> None:
        if any(sum(map(len, runs)) > quote.MAX_LEGS for runs in self.itineraries):
            raise ValueError("too many legs")


def answer_price(provider: Provider, task: Price, earlier: list[bytes]) -> Answer:
    system = cryptosystem(task.parameters)
    parameters = system.parameters
    _, opened = open_parcel(provider, lambda key: key.open_order(parameters, task.key, task.order))
    order = msgspec.json.decode(opened, type=_Order)
    try:
        order.require_currency(provider.pricer.currency)
        slots = [
            slot
            for number in range(len(order.itineraries))
            for slot in _slots(provider, order, number)
        ]
        if max(slots) > parameters.bound:
            raise FareError(
                "out-of-range",
                f"a figure is over {parameters.bound}, the most that {parameters.name} carries",
            )
    except FareError as error:
        return order.refusal(error)

    encryptor = system.encryptor(task.key)
    if keys := order.voucher_keys:
        # It vouches for its own figures alone, whatever else the platform has sent along.
        own = system.encrypt(encryptor, slots)
        checksum_key, sealing_key = bytes.fromhex(keys.checksum), bytes.fromhex(keys.sealing)
        return Answer([own], voucher=quote.vouch(parameters, checksum_key, sealing_key, own))
    if not task.bundle:
        own = system.encrypt(encryptor, slots)
        return Answer([system.add([*earlier, own]) if earlier else own])

    # With no agreement the factor is 1, so that the platform learns of none.
    offer = provider.config.bundle
    percent = offer.percent if offer and set(offer.partners) <= set(task.bundle) else 0
    gap = [0] * (quote.discount_slot(len(order.itineraries)) - len(slots))
    own = system.encrypt(encryptor, [*slots, *gap, _DISCOUNT if percent else _NO_DISCOUNT])
    factor = system.encrypt_percentage(encryptor, 100 - percent)
    if task.relinearisation_key:
        return Answer([system.multiply([*earlier, own], factor, task.relinearisation_key)])
    return Answer([own, factor])


def answer_rate(provider: Provider, task: Rate) -> Answer:
    if (rate := provider.config.rates.get(task.measure)) is None:
        return Answer(failure=Failure.NO_RATE)
    system = cryptosystem(task.parameters)
    encrypted = system.encrypt_constant(system.encryptor(task.key), rate)
    return Answer(
        [provider.keys[0].seal_rate(system.parameters, task, encrypted, secrets.token_bytes(32))]
    )


def _slots(provider: Provider, order: _Order, number: int) -> list[int]:
    try:
        figures: Figures = provider.pricer.figures(order.itineraries[number])
    except FareError as error:
        if len(order.itineraries) == 1:
            raise
        raise FareError(error.code, f"in itinerary {number}, {error}") from None
    others = [0] * 3 if order.price_only else [figures.seconds, figures.metres, figures.co2_grams]
    return [
        figures.amount,
        *(one or 0 for one in others),
        *(one is None for one in others),
        figures.tax_to_add,
    ]
