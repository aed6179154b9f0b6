"""A billing provider's answers. The platform must learn nothing of a total from them.

It could add any amount to a total, and so make a refusal into a comparison. So a bill's key
decrypts one total, only one that the providers vouch for, and every outcome looks the same.
"""

from decimal import Decimal
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta
from veilway_core import quote
from veilway_core.providers import NodeKey
from veilway_core.tasks import Answer, Bill, BillingKey, Failure

from veilway_edge.fares import FareError
from veilway_edge.pricing import Pricer
from veilway_edge.provider import Provider
from veilway_edge.quote.invoices import Invoice, Invoices, Origin
from veilway_edge.quote.parcels import HexKey, Parcel, open_parcel
from veilway_edge.quote.shares import share_id

_Text = Annotated[str, Meta(min_length=1, max_length=255)]


class _Vouchers(msgspec.Struct):
    seed: HexKey
    providers: Annotated[int, Meta(ge=1, le=quote.MAX_LEGS)]


class _Bill(Parcel):
    account: _Text
    reference: _Text
    origin: Origin | None = None
    vouchers: _Vouchers | None = None
    """None if the device or one of the trip's nodes is of release 1."""


def answer_billing_key(provider: Provider, task: BillingKey) -> Answer:
    if provider.config.billing is None:
        return Answer(failure=Failure.NO_BILLING)
    return Answer(
        [provider.keys[0].billing_key(quote.Parameters(task.parameters), task.commitment)]
    )


def answer_bill(provider: Provider, task: Bill) -> Answer:
    """The device gets back only the rounded amount that was recorded."""
    if provider.config.billing is None:
        return Answer(failure=Failure.NO_BILLING)
    parameters = quote.Parameters(task.parameters)
    invoices = Invoices(provider.folder / provider.config.billing.directory)
    key, opened = open_parcel(provider, lambda key: key.open_bill(parameters, task.bill))
    bill = msgspec.json.decode(opened, type=_Bill)
    try:
        bill.check(provider)
    except FareError as error:
        return bill.refusal(error)

    if not invoices.claim(bill.reply_key, task.total):
        return Answer([bill.refusal_note(FareError("altered", "it got a second total"))])
    settle = partial(_settle, provider.pricer, invoices, key, bill, task)
    return Answer([invoices.answer_once(bill.reply_key, settle)])


def _settle(pricer: Pricer, invoices: Invoices, key: NodeKey, bill: _Bill, task: Bill) -> bytes:
    """Decrypts the total and records it. The note for the device is a receipt or a refusal."""
    try:
        if not _is_vouched_for(bill, task):
            raise FareError("altered", "it got a total that the providers did not give")
        amount, taxed = _decrypt(quote.Parameters(task.parameters), key, bill, task.total)
    except FareError as error:
        invoices.record_refusal(bill.reply_key, error.code)
        return bill.refusal_note(error)

    total = Decimal(amount).scaleb(-pricer.digits)
    wanted = Invoice(bill.account, bill.reference, total, pricer.currency, taxed, bill.origin)
    wanted.shares = _share_ids(bill, task)
    kept = invoices.record(wanted)
    if not wanted.repeats(kept):
        conflict = FareError("conflict", "the account has another trip under this reference")
        return bill.refusal_note(conflict)
    receipt = {
        "amount": int(kept.total.scaleb(pricer.digits)),
        "currency": kept.currency,
        "digits": pricer.digits,
        "tax_to_add": kept.tax_to_add,
    }
    return bill.note(receipt)


def _is_vouched_for(bill: _Bill, task: Bill) -> bool:
    return bill.vouchers is None or quote.is_vouched_for(
        quote.Parameters(task.parameters),
        bytes.fromhex(bill.vouchers.seed),
        bill.vouchers.providers,
        task.vouchers,
        task.total,
    )


def _share_ids(bill: _Bill, task: Bill) -> list[str | None]:
    """The platform can add vouchers past those that are checked, which must not be paid for."""
    count = bill.vouchers.providers if bill.vouchers else quote.MAX_LEGS
    return [share_id(one) if one else None for one in task.vouchers[:count]] or [None]


def _decrypt(
    parameters: quote.Parameters, key: NodeKey, bill: _Bill, total: bytes
) -> tuple[int, bool]:
    """The amount, and whether tax is still to be added."""
    secret = key.billing_secret(parameters, bytes.fromhex(bill.reply_key))
    amount, *others, taxed = parameters.decrypt(secret, total, quote.SLOTS)
    if any(others) or not 0 <= taxed <= parameters.max_providers:
        raise FareError("malformed", "the total does not decrypt: a leg's provider is at fault")
    if not 0 <= amount <= parameters.bound:
        raise FareError("out-of-range", f"the total is over {parameters.bound}")
    return amount, taxed > 0
