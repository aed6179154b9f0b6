"""The steps of `quote`: what providers are asked, and what is made of their answers."""

import re
import time
from contextlib import suppress

import msgspec
from veilway_core import ProtocolError, quote, tasks
from veilway_core.cryptosystem import cryptosystem
from veilway_platform.documents import NAME_PATTERN
from veilway_platform.quote.steps import (
    FOLLOWING,
    KIND,
    REPORT,
    STEPS,
    Done,
    Gathered,
    Plan,
    Progress,
)
from veilway_platform.store.ledger import Binding
from veilway_platform.store.quotas import Ration

from veilway_workers.work import Work

_ENTRY_SECONDS = 300


class Quote:
    def __init__(self) -> None:
        self.steps = {step.name: step for step in STEPS}

    def answer(self, work: Work) -> bytes:
        if self.steps[work.job.step] in FOLLOWING:
            gathered = msgspec.msgpack.decode(work.job.body, type=Gathered)
            return msgspec.msgpack.encode(_failure(gathered) or _follow(work, gathered))
        request = quote.Request(work.job.body)
        work.expect_step(request.step)
        parameters = quote.Parameters(request.parameters)
        if request.step == REPORT.name:
            return _report(work, request, parameters)
        return msgspec.msgpack.encode(_plan(work, request, parameters))


def _plan(work: Work, request: quote.Request, parameters: quote.Parameters) -> Plan:
    """The ration is charged before any provider is asked, as even a refusal tells something."""
    _check(work, request, parameters)
    ration = Ration("quotes", work.platform.settings.quotes_per_device)
    claim = work.platform.store.ledger.issue(
        work.job,
        _binding(parameters),
        int(time.time()) + _ENTRY_SECONDS,
        terms=request.measure.encode(),
        rations=[ration],
    )
    entry, name, names = work.hold(claim), parameters.name, request.providers
    progress = Progress(entry.id, request.step, name, names, request.chained, bill=request.bill)
    if request.step == "key":
        return Plan(progress, [tasks.BillingKey(name, request.key)], "forward")
    if request.step == "rates":
        key = parameters.public_key(entry.secret(KIND))
        return Plan(
            progress, [tasks.Rate(name, key, request.measure, request.key)] * len(names), "forward"
        )

    prices = [tasks.Price(name, request.key, order) for order in request.orders]
    if request.relinearisation_key:
        prices[-1].bundle = names
        # Whoever holds the whole sum makes the product.
        (
            prices[-1] if request.chained else progress
        ).relinearisation_key = request.relinearisation_key
    return Plan(progress, list(prices), "bill" if request.bill else "sum")


def _check(work: Work, request: quote.Request, parameters: quote.Parameters) -> None:
    names, is_bundle = request.providers, bool(request.relinearisation_key)
    purpose = "flooded" if request.step == "rates" else "product" if is_bundle else "sum"
    if parameters.purpose != purpose or (request.bill and (is_bundle or request.chained)):
        raise ProtocolError("the parameters do not suit the request")
    if not 1 <= len(set(names)) == len(names) <= parameters.max_providers:
        raise ProtocolError(
            f"the request must name 1 to {parameters.max_providers} providers, each once"
        )
    everyone = names + ([request.bill[0]] if request.bill else [])
    texts = everyone + ([request.measure] if request.step == "rates" else [])
    if not all(re.fullmatch(NAME_PATTERN, text) for text in texts):
        raise ProtocolError("this is no provider's or measure's name")
    if request.step == "price":
        parameters.check("public", request.key)
    if is_bundle:
        parameters.check("relinearisation", request.relinearisation_key)
    known = work.platform.store.providers.named(work.job.device.tenant, everyone)
    if request.step == "price" and len({one.currency for one in known}) > 1:
        raise ProtocolError("the providers' currencies cannot be mixed")


def _failure(gathered: Gathered) -> Done | None:
    """Blames the first provider at fault: in a chain, the next one fails because of it."""
    progress, parameters = gathered.progress, quote.Parameters(gathered.progress.parameters)
    for name in progress.providers:
        answer, is_last = gathered.answers.get(name), name == progress.providers[-1]
        if answer and answer.failure:
            return Done(quote.failure_reply(name, answer.failure, answer.note))
        if answer and progress.after == "price":
            try:
                if len(answer.parts) != 1 + bool(is_last and progress.relinearisation_key):
                    raise ProtocolError
                for part in answer.parts:
                    parameters.check("result" if is_last and progress.chained else "fresh", part)
            except ProtocolError:
                return Done(quote.failure_reply(name, "malformed", b""))
    return None


def _follow(work: Work, gathered: Gathered) -> Plan | Done:
    """An entry takes one set of answers, so a key is used for one total."""
    job, progress = work.job, gathered.progress
    parameters = quote.Parameters(progress.parameters)
    ledger, binding = work.platform.store.ledger, _binding(parameters)
    entry = work.hold(ledger.claim(job, progress.entry, binding, job.step, after=progress.after))
    parts = [part for name in progress.providers for part in gathered.answers[name].parts]
    if progress.after == "rates":
        return Done(quote.answers_reply(parts, entry.id, parameters.public_key(entry.secret(KIND))))
    if progress.after != "price":
        return Done(quote.answers_reply(parts))

    system = cryptosystem(parameters.name)
    if progress.chained:
        total = parts.pop()
        work.extra.bytes_out += sum(map(len, parts))
    elif progress.relinearisation_key:
        total = system.multiply(parts[:-1], parts[-1], progress.relinearisation_key)
    else:
        total = system.add(parts)
    if progress.bill is None:
        return Done(quote.answers_reply([total]))
    biller, bill = progress.bill
    vouchers = [gathered.answers[name].voucher for name in progress.providers]
    progress = Progress(entry.id, job.step, parameters.name, [biller])
    return Plan(progress, [tasks.Bill(parameters.name, bill, total, vouchers)], "receipt")


def _report(work: Work, request: quote.Request, parameters: quote.Parameters) -> bytes:
    """The key decrypts one sum. Telling the device that it is out of range would show it a rate."""
    job, store = work.job, work.platform.store
    if parameters.purpose != "flooded":
        raise ProtocolError("the parameters do not suit the request")
    entry = work.hold(
        store.ledger.claim(job, request.entry, _binding(parameters), job.step, after="forward")
    )
    key = parameters.secret_key(entry.secret(KIND))
    parameters.check("result", request.sum)
    value = None
    with suppress(ProtocolError):
        decrypted = cryptosystem(parameters.name).decrypt_constant(key, request.sum)
        value = (
            decrypted if 0 <= decrypted <= parameters.max_providers * parameters.bound**2 else None
        )
    store.reports.record(
        job.device.tenant, entry.secret("report")[:16], entry.terms.decode(), value
    )
    return b""


def _binding(parameters: quote.Parameters) -> Binding:
    return Binding(KIND, b"quote 1 " + parameters.name.encode())
