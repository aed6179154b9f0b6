"""A thief who has the phone, its token and its keys, against the ledger's rules.

The attacks on the cryptography itself are in `core/protocols`, in `src/face/ot/tests.rs` and
`tests/face.rs`.
"""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
import veilway

from infra.harness.operator import Operator, metric
from infra.stack.process import wait_until
from tests.support.faces import (
    AGAIN,
    OWN,
    STEPS,
    enrolled_phone,
    in_both_protocols,
    set_policy,
    set_up,
    template,
)
from tests.support.faces import STRANGER as THIEF
from tests.support.meddling import meddled
from tests.support.wire import flip, splice

by_ot = pytest.mark.parametrize("protocol", ["ot"])
by_jl_cf = pytest.mark.parametrize("protocol", ["jl-cf"])

# A reply to `multiply` ends with the corrections for the score and for its MAC, each after its
# length, and then the continuation.
CORRECTIONS = 128 * 8 * 8
MAC_CORRECTIONS = -(61 + CORRECTIONS)
SCORE_CORRECTIONS = MAC_CORRECTIONS - 2 - CORRECTIONS


@pytest.fixture
def phone(operator, protocol):
    return enrolled_phone(operator, protocol, back_off_seconds=0)


def is_rejection(reply):
    return reply.is_success and reply.content.endswith(b" " * 100)


def attempts(operator):
    return template(operator)["attempts"]


@in_both_protocols
def test_a_message_is_taken_only_at_its_own_step(operator, phone):
    removal = phone.hold("delete", lambda face: face.delete())
    for step in ("share", "unlock", *STEPS["ot"], *STEPS["jl-cf"]):
        assert phone.refusal(step, removal) == "bad-message"
    assert phone.face.verify(AGAIN)


@in_both_protocols
@pytest.mark.platform("distributed")
def test_no_change_is_made_without_a_fresh_grant_for_it(operator, phone, protocol):
    enrol = STEPS[protocol].enrol
    first_enrolment, spent = phone.requests[enrol], operator.grant("unlock")
    phone.client.face("user", grant=lambda _: spent).unlock()
    assert not phone.face.verify(THIEF)
    changes = {"enrol": [THIEF], "delete": [], "unlock": []}
    for action, arguments in changes.items():
        with Operator(operator.deployment) as rival:
            foreign = rival.grant(action)
        wrong = [operator.grant(other) for other in changes if other != action]
        others = [operator.grant(action, user="other"), operator.grant(action, device="other")]
        for grant in ["0" * 32, foreign, *wrong, *others]:
            face = phone.client.face("user", grant=lambda _, grant=grant: grant)
            with pytest.raises(veilway.AuthenticationError, match="grant"):
                getattr(face, action)(*arguments)

    # Repeats are answered, and change nothing.
    phone.client.face("user", grant=lambda _: spent).unlock()
    assert phone.post(enrol, first_enrolment).is_success
    assert phone.refusal(enrol, flip(first_enrolment, -30)) == "bad-grant"
    assert attempts(operator) == 1
    assert phone.face.verify(AGAIN)


@by_jl_cf
@pytest.mark.platform("distributed")
def test_attempts_count_when_issued_even_in_parallel(operator, phone):
    set_policy(operator, back_off_seconds=0, lockout_attempts=3)
    probes = [phone.hold("probe", lambda face: face.verify(THIEF)) for _ in range(7)]
    with ThreadPoolExecutor(len(probes)) as pool:
        replies = list(pool.map(lambda probe: phone.post("probe", probe), probes))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [403] * 4
    with pytest.raises(veilway.LockedOutError):
        phone.face.verify(OWN)
    phone.face.unlock()
    assert phone.face.verify(OWN)


@in_both_protocols
@pytest.mark.platform("distributed")
def test_failures_back_off_and_a_success_forgets_them(operator, phone):
    def is_rejected():
        """False while it is too soon to try."""
        with suppress(veilway.TooSoonError):
            assert not phone.face.verify(THIEF)
            return True
        return False

    def assert_backs_off(seconds, since):
        with pytest.raises(veilway.TooSoonError) as refusal:
            phone.face.verify(OWN)
        assert seconds - (time.time() - since) <= refusal.value.retry_after <= seconds + 1

    set_policy(operator, free_attempts=2, back_off_seconds=3_000)
    for _ in range(2):
        assert is_rejected() and phone.face.verify(OWN)
    start = time.time()
    assert is_rejected() and is_rejected()
    assert_backs_off(3_000, start)
    assert attempts(operator) == 2

    phone.face.unlock()
    set_policy(operator, free_attempts=1, back_off_seconds=1)
    assert is_rejected()
    set_policy(operator, free_attempts=1, back_off_seconds=3_000)
    start = time.time()
    wait_until(is_rejected, "the short back-off to end")
    assert_backs_off(6_000, start)


@by_jl_cf
@pytest.mark.platform("distributed")
def test_a_replayed_session_gives_no_new_assertion_and_resets_nothing(operator, phone):
    assert phone.face.verify(OWN, nonce="first")
    requests, replies = dict(phone.requests), dict(phone.replies)
    assert not phone.face.verify(THIEF)
    for step in ("probe", "release", "finish"):
        assert phone.post(step, requests[step]).content == replies[step]
    assert attempts(operator) == 1

    assert phone.refusal("probe", requests["probe"].replace(b"first", b"other")) == "bad-message"
    finish = phone.hold("finish", lambda face: face.verify(THIEF))
    old_ending = requests["finish"][-77:]
    assert phone.refusal("finish", finish[:-77] + old_ending) == "bad-message"
    assert (
        phone.refusal("finish", requests["finish"], token=operator.token("other")) == "not-enrolled"
    )
    assert attempts(operator) == 3


@by_jl_cf
def test_a_guessed_label_or_a_second_transfer_ends_the_attempt(phone):
    finish = phone.hold("finish", lambda face: face.verify(OWN))
    assert phone.refusal("release", flip(phone.requests["release"], -1)) == "used-entry"
    assert phone.refusal("finish", flip(finish, -1)) == "bad-message"
    assert phone.refusal("finish", finish) == "void-entry"


@by_jl_cf
def test_a_proof_of_zeros_costs_an_attempt(operator, phone):
    probe, numbers = phone.hold("probe", lambda face: face.verify(THIEF)), 3 * 128 * 384
    refusal = phone.post("probe", splice(probe, len(probe) - 512 - numbers, bytes(numbers))).json()
    assert (refusal["code"], attempts(operator)) == ("bad-message", 1)
    assert "not a unit" in refusal["detail"]


@in_both_protocols
def test_replacing_a_template_voids_its_open_attempts(phone, protocol):
    last = STEPS[protocol].last
    request = phone.hold(last, lambda face: face.verify(OWN))
    phone.face.enrol(AGAIN)
    assert phone.refusal(last, request) == "void-entry"


@by_ot
@pytest.mark.platform("distributed")
def test_attempts_by_ot_count_when_issued_even_in_parallel(operator, phone):
    set_policy(operator, lockout_attempts=3)
    for _ in range(2):
        phone.hold("compare", lambda face: face.verify(OWN))
    probes = [phone.hold("multiply", lambda face: face.verify(THIEF)) for _ in range(5)]
    with ThreadPoolExecutor(len(probes)) as pool:
        replies = list(pool.map(lambda probe: phone.post("multiply", probe), probes))
    assert sum(reply.is_success for reply in replies) == 1 and attempts(operator) == 3
    with pytest.raises(veilway.LockedOutError):
        phone.face.verify(OWN)
    phone.face.unlock()
    assert phone.face.verify(OWN)


@by_ot
@pytest.mark.platform("distributed")
def test_a_replayed_login_by_ot_gives_no_new_assertion_and_resets_nothing(operator, phone):
    assert phone.face.verify(OWN, nonce="first")
    requests, replies = dict(phone.requests), dict(phone.replies)
    assert phone.post("compare", requests["compare"]).content == replies["compare"]
    assert not phone.face.verify(THIEF)
    assert phone.post("decide", requests["decide"]).content == replies["decide"]
    renamed = requests["multiply"].replace(b"first", b"other")
    for step, request in [
        ("multiply", requests["multiply"]),
        ("multiply", renamed),
        ("compare", requests["compare"]),
    ]:
        assert phone.refusal(step, request) == "void-link"
    assert attempts(operator) == 1

    # A request ends with its continuation, in 61 bytes, and the evidence.
    decide = phone.hold("decide", lambda face: face.verify(THIEF))
    assert is_rejection(phone.post("decide", decide[:-32] + requests["decide"][-32:]))
    decide = phone.hold("decide", lambda face: face.verify(THIEF))
    assert phone.refusal("decide", decide[:-93] + requests["decide"][-93:]) == "bad-message"
    assert attempts(operator) == 3


@by_ot
def test_each_step_by_ot_answers_one_request(operator, phone):
    decide = phone.hold("decide", lambda face: face.verify(OWN))
    assert phone.refusal("compare", flip(phone.requests["compare"], -1)) == "used-entry"
    assert is_rejection(phone.post("decide", flip(decide, -1)))
    assert phone.refusal("decide", decide) == "used-entry"
    assert attempts(operator) == 1


@by_ot
def test_a_template_is_confirmed_only_on_the_grant_that_shared_it(operator, phone):
    grants = [bytes.fromhex(operator.grant("enrol")) for _ in range(2)]
    face = phone.client.face("user", grant=lambda _: grants[0].hex())
    confirmation = phone.hold("confirm", lambda _: face.enrol(THIEF))
    assert phone.refusal("confirm", confirmation.replace(*grants, 1)) == "bad-message"
    assert phone.refusal("confirm", confirmation.replace(*grants)) == "bad-grant"
    assert phone.face.verify(OWN)


@by_ot
def test_an_attestation_cannot_be_tried_as_another_user_or_at_another_tenant(operator, phone):
    request = phone.face.attestation_request()
    attestation = veilway.attest_face(request, OWN, user="user", signing_key=bytes(32))
    phone.face.enrol_attested(attestation)
    recorded = phone.requests["confirm"]
    # A request is a version byte, the user id after its length, the step and the grant.
    with Operator(operator.deployment) as rival:
        set_up(rival, "ot")
        for tenant, user in [(operator, "else"), (rival, "user")]:
            grant = bytes.fromhex(tenant.grant("enrol", user))
            moved = splice(splice(recorded, 2, user.encode()), 7, grant)
            refusal = phone.post("confirm", moved, token=tenant.token()).json()
            assert refusal["detail"] == "sealed data does not open under this key"


def test_a_probe_gets_no_second_attempt_on_its_pads_once_its_entry_is_pruned(embedded):
    with Operator(embedded) as operator:
        phone = enrolled_phone(operator, "ot")
        phone.hold("compare", lambda face: face.verify(OWN))
        entry = phone.replies["multiply"][1:17]
        with closing(sqlite3.connect(embedded.directory / "data/veilway.sqlite")) as database:
            database.execute("PRAGMA foreign_keys = ON")
            assert database.execute("DELETE FROM entries WHERE id = ?", [entry]).rowcount
            database.commit()
        assert phone.refusal("multiply", phone.requests["multiply"]) == "void-link"


@by_ot
def test_one_grant_shares_one_template(operator, phone):
    """Two against the same share of the platform's would give its MAC key away."""
    grant = operator.grant("enrol")
    face = phone.client.face("user", grant=lambda _: grant)
    phone.hold("confirm", lambda _: face.enrol(THIEF))
    with pytest.raises(veilway.AuthenticationError, match="grant"):
        face.enrol(AGAIN)
    assert phone.face.verify(OWN)


@by_ot
@pytest.mark.parametrize(
    ("step", "position"), [("multiply", -100), ("multiply", -1), ("compare", -1)]
)
def test_a_failed_check_costs_an_attempt_and_the_link(operator, phone, step, position):
    request = phone.hold(step, lambda face: face.verify(OWN))
    assert phone.refusal(step, flip(request, position)) == "bad-message"
    assert attempts(operator) == 1
    assert (
        phone.refusal("multiply", phone.hold("multiply", lambda face: face.verify(OWN)))
        == "void-link"
    )
    assert phone.face.verify(OWN)


def test_a_wrong_face_and_a_bad_mac_give_the_same_bytes_and_log_line(embedded):
    def meddle(request, response):
        """Moves 32 values' lowest corrections by one, which shifts the device's share."""
        responses.append(response)
        if not (altered and request.url.path.endswith("/multiply")):
            return response
        body = response.content
        for value in range(32):
            body = flip(body, altered + 64 * value)
        return httpx.Response(200, content=body)

    def observe(embedding):
        counted = metric(embedded, "gateway", "veilway_jobs_total", **decided)
        accepted, reply = face.verify(embedding, nonce="nonce").accepted, responses[-1]
        counted = metric(embedded, "gateway", "veilway_jobs_total", **decided) - counted
        log, job = embedded.processes["gateway"].log.read_text(), reply.headers["Veilway-Job"]
        lines = [json.loads(line) for line in log.splitlines() if job in line]
        lines = [line | {"job": None, "timestamp": None} for line in lines]
        return accepted, reply.status_code, sorted(reply.headers), reply.content, lines, counted

    responses, decided = [], {"kind": "face", "step": "decide", "outcome": "ok"}
    with Operator(embedded) as operator:
        enrolled_phone(operator, "ot", back_off_seconds=0)
        face, altered = operator.client(**meddled(operator, meddle)).face("user"), None
        wrong_face = observe(THIEF)
        assert not wrong_face[0] and len(wrong_face[4]) == 1
        # The score moves by 32 at most, so only the MAC can fail.
        for altered in (SCORE_CORRECTIONS, MAC_CORRECTIONS):
            assert observe(OWN) == wrong_face, altered
        altered = None
        assert face.verify(OWN)
