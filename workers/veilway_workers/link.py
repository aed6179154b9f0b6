"""The steps of `link`, which are those of one entry."""

import time
from functools import partial

from veilway_core import link
from veilway_platform.link import steps, store
from veilway_platform.store.quotas import Quota
from veilway_platform.store.schema import DAY

from veilway_workers.work import Work

_LINK_SECONDS = 30 * DAY

# A set-up that a slow network cuts short must not use up the day's links.
_OFFERS_PER_LINK = 10

_POST_QUANTUM, _CLASSICAL = b"ml-kem-768", b""


class Link:
    def __init__(self) -> None:
        self.steps = {step.name: step for step in steps.STEPS}

    def answer(self, work: Work) -> bytes:
        request = link.Request(work.job.body)
        match step := request.step:
            case link.Step.Open():
                work.require_route(steps.OPEN)
                return _open(work, request, step)
            case link.Step.SetUp():
                work.require_route(steps.SET_UP)
                return _set_up(work, request, step)


def _open(work: Work, request: link.Request, step: link.Step.Open) -> bytes:
    claim = work.platform.store.ledger.issue(
        work.job,
        store.BINDING,
        int(time.time()) + _LINK_SECONDS,
        terms=_POST_QUANTUM if step.is_post_quantum else _CLASSICAL,
        quotas=[Quota("links started", _OFFERS_PER_LINK * work.platform.settings.links_per_device)],
    )
    entry = work.settle_before_reply(claim)
    return request.offer(entry.id, entry.expires_at, store.secret_of(entry))


def _set_up(work: Work, request: link.Request, step: link.Step.SetUp) -> bytes:
    quota = Quota("new links", work.platform.settings.links_per_device)
    entry = work.claim(step.entry, store.BINDING, after=steps.OPEN.name, quotas=[quota])
    secret = store.secret_of(entry)
    keys, reply = request.set_up(secret, entry.terms == _POST_QUANTUM)
    work.writes.append(partial(store.create, claim=work.claims[-1], sealed_keys=keys.seal(secret)))
    return reply
