"""The steps of `locate`: which entry each claims, and what it is charged."""

import hashlib
import threading
import time

from cachetools import LRUCache
from veilway_core import locate
from veilway_platform import stacks
from veilway_platform.locate.steps import KIND, STEPS
from veilway_platform.locate.venues import Terms
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.demands import Demand
from veilway_platform.store.ledger import Binding, Entry
from veilway_platform.store.quotas import Ration
from veilway_platform.store.schema import DAY

from veilway_workers.work import Work

_CACHE_BYTES = 100_000_000
_DIRECT_SECONDS = 600

# Changing the circuit or how secrets are derived must change this, which voids older entries.
_PROTOCOL = b"locate 1 "

# Entries that are never spent cost bytes and ledger rows, so they are rationed too, loosely.
_ENTRIES_PER_FIX, _SPARE_ENTRIES = 2, 100

_EARLIER_STEP = {
    ("direct", "shares"): "open",
    ("direct", "release"): "shares",
    ("stock", "circuit"): "slot",
    ("stock", "release"): "circuit",
}


class Locate:
    def __init__(self) -> None:
        self.steps = {step.name: step for step in STEPS}
        self._lock = threading.Lock()
        self._maps = LRUCache[bytes, tuple[locate.RadioMap, int]](
            _CACHE_BYTES, getsizeof=lambda loaded: min(loaded[1], _CACHE_BYTES)
        )

    def answer(self, work: Work) -> bytes:
        job, header = work.job, locate.Header(work.job.body)
        work.expect_step(header.step)
        terms = work.platform.store.venues.terms(job.device.tenant, job.subject)
        if header.map_version != terms.version:
            raise ProblemError(Code.STALE_MAP)
        radio_map = self._load(work, terms.version)
        if job.step == "batch":
            return self._batch(work, header, radio_map)
        if job.step == "slot":
            return _slot(work, header, radio_map, terms)
        entry = (
            _open(work, header, radio_map, terms)
            if job.step == "open"
            else _next(work, header, terms)
        )
        return radio_map.answer(job.body, entry.id, entry.secret(KIND))

    def reservation(self, terms: bytes) -> Binding:
        return Binding("masks", _PROTOCOL + hashlib.sha256(terms).digest())

    def precompute(self, entry: Entry, demand: Demand) -> bytes:
        return locate.masks(demand.terms, entry.secret(KIND), demand.size)

    def _load(self, work: Work, version: bytes) -> locate.RadioMap:
        with self._lock:
            if version not in self._maps:
                venues, job = work.platform.store.venues, work.job
                self._maps[version] = venues.load(job.device.tenant, job.subject, version)
            return self._maps[version][0]

    def _batch(self, work: Work, header: locate.Header, radio_map: locate.RadioMap) -> bytes:
        settings, job, pack = work.platform.settings, work.job, work.pop()
        claim = work.platform.store.ledger.issue(
            job,
            _binding("batch", header),
            int(time.time()) + settings.stock_days * DAY,
            terms=bytes([header.fixes]) + header.key[: locate.KEY_BYTES],
            rations=[Ration("batches", settings.batches_per_device)],
            reserved=(stacks.reservation(pack), self.reservation(header.key)) if pack else None,
        )
        entry = work.hold(claim)
        masks = radio_map.check_batch(job.body)
        reply = radio_map.answer_batch(
            job.body, (entry.id, entry.expires_at), entry.secret(KIND), work.unseal(entry, pack)
        )
        work.expect_more(header.key, masks)
        return reply


def _open(work: Work, header: locate.Header, radio_map: locate.RadioMap, terms: Terms) -> Entry:
    if not radio_map.allows_direct:
        raise ProblemError(Code.STOCK_REQUIRED)
    return _issue(work, _binding("direct", header), int(time.time()) + _DIRECT_SECONDS, terms)


def _slot(work: Work, header: locate.Header, radio_map: locate.RadioMap, terms: Terms) -> bytes:
    """A slot's shares go to one stock entry, which ends with the batch's own row."""
    ledger, step = work.platform.store.ledger, f"slot {header.slot}"
    batch = work.hold(
        ledger.claim(work.job, header.entry, _binding("batch", header), step, after="batch")
    )
    entry = _issue(work, _binding("stock", header), batch.expires_at, terms)
    parent = (batch.secret(KIND), batch.terms[1:], batch.terms[0])
    return radio_map.answer_slot(parent, header.slot, entry.id, entry.secret(KIND))


def _next(work: Work, header: locate.Header, terms: Terms) -> Entry:
    job = work.job
    fixes = f"fixes in {job.subject}"
    rations = [
        Ration(fixes, terms.fixes_per_device),
        Ration(fixes, terms.fixes_per_venue, shared=True),
    ]
    claim = work.platform.store.ledger.claim(
        job,
        header.entry,
        _binding(header.mode, header),
        job.step,
        after=_EARLIER_STEP[header.mode, job.step],
        rations=rations if job.step == "release" else [],
    )
    return work.hold(claim)


def _issue(work: Work, binding: Binding, expires_at: int, terms: Terms) -> Entry:
    limit = _ENTRIES_PER_FIX * terms.fixes_per_device + _SPARE_ENTRIES
    ration = Ration(f"fixes started in {work.job.subject}", limit)
    return work.hold(
        work.platform.store.ledger.issue(work.job, binding, expires_at, rations=[ration])
    )


def _binding(mode: str, header: locate.Header) -> Binding:
    return Binding(mode, _PROTOCOL + header.map_version)
