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
from veilway_edge.quote.shares import Shares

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
        if self.price_only and len(self.itineraries) > 1:
            raise ValueError("an invoice has one itinerary")


def answer_price(provider: Provider, task: Price, earlier: list[bytes]) -> Answer:
    system = cryptosystem(task.parameters)
    parameters = system.parameters
    _, opened = open_parcel(provider, lambda key: key.open_order(parameters, task.key, task.order))
    order = msgspec.json.decode(opened, type=_Order)
    try:
        order.check(provider)
    except FareError as error:
        return order.refusal(error)
    outcomes = [_figures(provider, order, runs, parameters) for runs in order.itineraries]
    if errors := _errors(outcomes):
        return order.refusal(*errors)
    priced = [one for one in outcomes if isinstance(one, Figures)]
    slots = [slot for figures in priced for slot in _slots(figures, order.price_only)]

    encryptor = system.encryptor(task.key)
    if order.price_only:
        # It vouches for its own figures alone, whatever else the platform has sent along.
        own = system.encrypt(encryptor, slots)
        voucher = _voucher(order, parameters, own)
        if directory := provider.shares_directory:
            Shares(directory).record(voucher, provider.pricer, priced[0])
        return Answer([own], voucher=voucher)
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


def _figures(
    provider: Provider, order: _Order, runs: list[_Run], parameters: quote.Parameters
) -> Figures | FareError:
    try:
        figures = provider.pricer.figures(runs)
    except FareError as error:
        return error
    if max(_slots(figures, order.price_only)) > parameters.bound:
        detail = f"a figure is over {parameters.bound}, the most that {parameters.name} carries"
        return FareError("out-of-range", detail)
    return figures


def _errors(outcomes: list[Figures | FareError]) -> list[FareError]:
    """A device finds the itinerary that each is about from these very words."""
    return [
        FareError(one.code, f"in itinerary {number}, {one}") if len(outcomes) > 1 else one
        for number, one in enumerate(outcomes)
        if isinstance(one, FareError)
    ]


def _voucher(order: _Order, parameters: quote.Parameters, own: bytes) -> bytes:
    """With no keys, as from an app of release 1, it vouches for nothing and only names a share."""
    if (keys := order.voucher_keys) is None:
        return secrets.token_bytes(16)
    return quote.vouch(parameters, bytes.fromhex(keys.checksum), bytes.fromhex(keys.sealing), own)


def _slots(figures: Figures, price_only: bool) -> list[int]:
    others = [0] * 3 if price_only else [figures.seconds, figures.metres, figures.co2_grams]
    return [
        figures.amount,
        *(one or 0 for one in others),
        *(one is None for one in others),
        figures.tax_to_add,
    ]
