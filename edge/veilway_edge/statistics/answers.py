"""A provider's five phases. Each is answered for one request, and only after the one before.

1. commit: a signed hash of a fresh key share, so that nobody can choose theirs to cancel others.
2. reveal: the share, with a mask key.
3. encrypt: a signed hash of the tally, masked and encrypted under the sum of the shares.
4. show: that ciphertext. By now no provider can choose its own to cancel this one.
5. decrypt: a partial decryption of a sum that this node has added up itself, sealed to the worker.
   One of a crafted ciphertext would expose its share.
"""

from collections import Counter
from itertools import chain
from typing import get_args

import msgspec
import structlog
from veilway_core import ProtocolError, tasks
from veilway_core.providers import X_WING_KEY_BYTES, NodeKey, verify
from veilway_core.statistics import digest, round_name, seal_partial_decryption
from veilway_core.tasks import Answer, Failure, RoundTerms
from veilway_files import InputError
from veilway_runtime import threshold

from veilway_edge.config import Statistics
from veilway_edge.provider import Provider
from veilway_edge.statistics import masks
from veilway_edge.statistics.journal import Answered, Journal, open_journal
from veilway_edge.statistics.tally import tally
from veilway_edge.statistics.trips import find_logs

_PHASES = get_args(tasks.Phase)

_log = structlog.get_logger()


class _State(msgspec.Struct):
    terms: RoundTerms
    vector: list[int]
    share: bytes
    secret: bytes
    mask_secret: bytes = b""
    commitments: list[bytes] = []
    ciphertext: bytes = b""
    promises: list[bytes] = []


class _RefusalError(Exception):
    pass


def answer_statistics(provider: Provider, task: tasks.Statistics, earlier: list[bytes]) -> Answer:
    settings, request = provider.config.statistics, digest(task, earlier)
    try:
        if settings is None:
            raise _RefusalError(Failure.BAD_TERMS)
        if len(task.worker_key) != X_WING_KEY_BYTES:
            _log.warning("statistics wait for the platform's upgrade: it gives no X-Wing key")
            raise _RefusalError(Failure.BAD_TERMS)
        key = _own_key(provider, settings, task.terms)
        with open_journal(provider.folder / settings.state_dir, task.terms) as journal:
            if (answered := journal.find(task.phase)) is None:
                state = _state(provider, settings, journal, task)
                answer = _answer(task, state, key, earlier, journal)
                kept = b"" if task.phase == "decrypt" else msgspec.msgpack.encode(state)
                journal.add(task.phase, answered := Answered(request, answer, kept))
        return (
            Answer([answered.answer])
            if answered.request == request
            else Answer(failure=Failure.BAD_PEER)
        )
    except _RefusalError as refusal:
        return Answer(failure=str(refusal))
    except ProtocolError:
        return Answer(failure=Failure.BAD_PEER)
    except (InputError, threshold.MissingError):
        # The cause may quote a trip.
        _log.warning("statistics cannot be made: `veilway edge check` says why")
        return Answer(failure=Failure.BAD_LOG)


def _own_key(provider: Provider, settings: Statistics, terms: RoundTerms) -> NodeKey:
    names = {name for name, _ in terms.roster}
    keys = {key for _, key in terms.roster}
    own = next((key for key in provider.keys if key.signing_key in keys), None)
    if own is None:
        raise _RefusalError(Failure.WRONG_KEY)
    others, partners = (
        {key.hex() for _, key in terms.roster} - {own.signing_key.hex()},
        {one.lower() for one in settings.partners},
    )
    is_sound = (
        tasks.MIN_PROVIDERS <= len(names) == len(keys) == len(terms.roster) <= tasks.MAX_PROVIDERS
    )
    if (
        not is_sound
        or not 0 <= terms.cells <= tasks.MAX_CELLS
        or not ("*" in partners or others <= partners)
    ):
        raise _RefusalError(Failure.BAD_TERMS)
    return own


def _state(
    provider: Provider, settings: Statistics, journal: Journal, task: tasks.Statistics
) -> _State:
    if journal.had_other_roster():
        raise _RefusalError(Failure.OTHER_ROSTER)
    if task.phase == "commit":
        vector = _tally_logs(provider, settings, task.terms)
        share, secret = threshold.run("share", round_name(task.terms), []).objects
        mask_secret = masks.new_mask_secret()
        share = masks.with_mask_key(share, mask_secret)
        return _State(task.terms, vector, share, secret, mask_secret)
    before = journal.find(_PHASES[_PHASES.index(task.phase) - 1])
    state = msgspec.msgpack.decode(before.state, type=_State) if before and before.state else None
    if state is None or state.terms != task.terms:
        raise _RefusalError(Failure.BAD_TERMS)
    return state


def _tally_logs(provider: Provider, settings: Statistics, terms: RoundTerms) -> list[int]:
    logs = find_logs(settings, provider.folder, terms.zone)
    vector = tally(chain.from_iterable(logs), terms)
    _log.info(
        "read the trip logs",
        logs=len(logs),
        trips=sum(log.counts.trips for log in logs),
        placed=sum(log.counts.placed for log in logs),
        misplaced=sum(log.counts.misplaced for log in logs),
        dropped=dict(sum((log.counts.dropped for log in logs), Counter[str]())),
    )
    return vector


def _answer(
    task: tasks.Statistics, state: _State, key: NodeKey, earlier: list[bytes], journal: Journal
) -> bytes:
    phase, terms = task.phase, state.terms
    position = [signing_key for _, signing_key in terms.roster].index(key.signing_key)

    def context(step: str) -> bytes:
        """Signing the hashes so far shows that everyone has seen the same ones."""
        return digest(step, terms, state.commitments, state.promises)

    def hashes(step: str, own: bytes) -> list[bytes]:
        found = _verified(terms, context(step), earlier)
        if found[position] != digest(own) or len(set(found)) != len(found):
            raise _RefusalError(Failure.BAD_PEER)
        return found

    if phase == "commit":
        return key.sign(context("commit"), digest(state.share))
    if phase == "reveal":
        state.commitments = hashes("commit", state.share)
        return state.share
    if phase == "encrypt":
        _require_match(earlier, state.commitments)
        state.ciphertext = _encrypt(state, position, earlier)
        return key.sign(context("encrypt"), digest(state.ciphertext))
    if phase == "show":
        state.promises = hashes("encrypt", state.ciphertext)
        return key.sign(context("show"), state.ciphertext)
    _require_match(ciphertexts := _verified(terms, context("show"), earlier), state.promises)
    journal.note_roster()
    operation: threshold.Operation = "follow" if position else "lead"
    (partial,) = threshold.run(operation, round_name(terms), [state.secret, *ciphertexts]).objects
    return seal_partial_decryption(task.worker_key, terms, partial)


def _encrypt(state: _State, position: int, revealed: list[bytes]) -> bytes:
    terms = state.terms
    for (_, key), share in zip(terms.roster, revealed, strict=True):
        if not masks.has_mask_key(share):
            _log.warning("a partner's node must upgrade to mask tallies", signing_key=key.hex())
    shares = [masks.without_mask_key(one) for one in revealed]
    vector = masks.masked(state.vector, terms, position, state.mask_secret, revealed)
    return threshold.run("encrypt", round_name(terms), shares, vector).objects[0]


def _require_match(objects: list[bytes], hashes: list[bytes]) -> None:
    if [digest(one) for one in objects] != hashes:
        raise _RefusalError(Failure.BAD_PEER)


def _verified(terms: RoundTerms, context: bytes, signed: list[bytes]) -> list[bytes]:
    if len(signed) != len(terms.roster):
        raise _RefusalError(Failure.BAD_PEER)
    return [verify(key, context, one) for (_, key), one in zip(terms.roster, signed, strict=True)]
