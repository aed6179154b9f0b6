"""A provider's answers in a quote, an invoice or a report."""

import secrets
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated

import msgspec
from msgspec import Meta
from veilway_core import ProtocolError, quote
from veilway_core.cryptosystem import cryptosystem
from veilway_core.tasks import Answer, Bill, BillingKey, Price, Rate

from veilway_edge.fares import FareError, Leg
from veilway_edge.invoices import Invoice, record
from veilway_edge.pricing import Figures
from veilway_edge.provider import Provider

_ReplyKey = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$")]
_Text = Annotated[str, Meta(min_length=1, max_length=255)]
_Run = Annotated[list[Leg], Meta(min_length=1, max_length=quote.MAX_LEGS)]


class _Order(msgspec.Struct):
    reply_key: _ReplyKey
    currency: str
    price_only: bool
    itineraries: Annotated[list[list[_Run]], Meta(min_length=1, max_length=quote.MAX_ITINERARIES)]

    def __post_init__(self) -> None:
        if any(sum(map(len, runs)) > quote.MAX_LEGS for runs in self.itineraries):
            raise ValueError("too many legs")


class _Bill(msgspec.Struct):
    reply_key: _ReplyKey
    currency: str
    account: _Text
    reference: _Text


class WrongKeyError(Exception):
    """What was sealed to this provider opens under none of its keys."""


def answer_price(provider: Provider, task: Price, earlier: list[bytes]) -> Answer:
    system = cryptosystem(task.parameters)
    parameters = system.parameters
    _, opened = _open(provider, lambda key: key.open_order(parameters, task.key, task.order))
    order = msgspec.json.decode(opened, type=_Order)
    try:
        _require_currency(provider, order.currency)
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
        return _refusal(order.reply_key, error)

    encryptor = system.encryptor(task.key)
    terms = [*earlier, system.encrypt(encryptor, slots)]
    if not task.bundle:
        return Answer([system.add(terms) if earlier else terms[0]])
    # With no agreement the factor is 1, so that the platform learns of none.
    offer = provider.config.bundle
    percent = offer.percent if offer and set(offer.partners) <= set(task.bundle) else 0
    factor = system.encrypt_percentage(encryptor, 100 - percent)
    if task.relinearisation_key:
        return Answer([system.multiply(terms, factor, task.relinearisation_key)])
    return Answer([terms[0], factor])


def answer_billing_key(provider: Provider, task: BillingKey) -> Answer:
    if provider.config.billing is None:
        return Answer(failure="no-billing")
    return Answer(
        [provider.keys[0].billing_key(quote.Parameters(task.parameters), task.commitment)]
    )


def answer_bill(provider: Provider, task: Bill) -> Answer:
    """The device gets back only the rounded amount that was recorded."""
    if provider.config.billing is None:
        return Answer(failure="no-billing")
    parameters, pricer = quote.Parameters(task.parameters), provider.pricer
    key, opened = _open(provider, lambda key: key.open_bill(parameters, task.bill))
    bill = msgspec.json.decode(opened, type=_Bill)
    secret = key.billing_secret(parameters, bytes.fromhex(bill.reply_key))
    amount, *others, taxed = parameters.decrypt(secret, task.total, quote.SLOTS)
    try:
        _require_currency(provider, bill.currency)
        if any(others) or not 0 <= taxed <= parameters.max_providers:
            raise FareError("malformed", "the total does not decrypt: a leg's provider is at fault")
        if not 0 <= amount <= parameters.bound:
            raise FareError("out-of-range", f"the total is over {parameters.bound}")
    except FareError as error:
        return _refusal(bill.reply_key, error)
    total = Decimal(amount).scaleb(-pricer.digits)
    wanted = Invoice(bill.account, bill.reference, total, pricer.currency, taxed > 0)
    kept = record(provider.folder / provider.config.billing.directory, wanted)
    receipt = {
        "amount": int(kept.total.scaleb(pricer.digits)),
        "currency": kept.currency,
        "digits": pricer.digits,
        "tax_to_add": kept.tax_to_add,
    }
    return Answer([quote.seal_note(bytes.fromhex(bill.reply_key), msgspec.json.encode(receipt))])


def answer_rate(provider: Provider, task: Rate) -> Answer:
    if (rate := provider.config.rates.get(task.measure)) is None:
        return Answer(failure="no-rate")
    system = cryptosystem(task.parameters)
    encrypted = system.encrypt_constant(system.encryptor(task.key), rate)
    asked = (task.key, task.measure, task.reply_key)
    return Answer(
        [provider.keys[0].seal_rate(system.parameters, asked, encrypted, secrets.token_bytes(32))]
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


def _open(
    provider: Provider, attempt: Callable[[quote.NodeKey], bytes]
) -> tuple[quote.NodeKey, bytes]:
    for key in provider.keys:
        try:
            return key, attempt(key)
        except ProtocolError:
            continue
    raise WrongKeyError


def _require_currency(provider: Provider, currency: str) -> None:
    if currency != provider.pricer.currency:
        raise FareError(
            "currency", f"it charges in {provider.pricer.currency}, and currencies cannot be mixed"
        )


def _refusal(reply_key: str, error: FareError) -> Answer:
    note = msgspec.json.encode({"code": error.code[:64], "detail": str(error)[:450]})
    return Answer(failure="refused", note=quote.seal_note(bytes.fromhex(reply_key), note))
