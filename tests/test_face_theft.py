"""A thief who has the phone, its token and its key, against the ledger's rules.

The attacks on the cryptography itself are in `core/protocols/tests/face.rs`.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import veilway

from infra.harness.operator import Operator
from infra.reference.face import FaceReference
from infra.stack.process import wait_until
from tests.support.wire import TappedFace, flip, splice

FACES = FaceReference.random()
OWN, AGAIN, THIEF = FACES.embeddings[[0, 1, 9]]


@pytest.fixture
def phone(operator):
    operator.calibrate(FACES)
    operator.call("PUT", "/face/policy", {"back_off_seconds": 0})
    device = TappedFace(operator)
    device.face.enrol(OWN)
    return device


def attempts(operator):
    return operator.call("GET", "/face/templates?user=user")[0]["attempts"]


def test_a_message_is_taken_only_at_its_own_step(operator, phone):
    removal = phone.hold("delete", lambda face: face.delete())
    for step in ("enrol", "unlock", "probe", "release", "finish"):
        assert phone.refusal(step, removal) == "bad-message"
    assert phone.face.verify(AGAIN)


@pytest.mark.platform("distributed")
def test_no_change_is_made_without_a_fresh_grant_for_it(operator, phone):
    first_enrolment, spent = phone.requests["enrol"], operator.grant("unlock")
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
    assert phone.post("enrol", first_enrolment).is_success
    assert phone.refusal("enrol", flip(first_enrolment, -200)) == "bad-grant"
    assert attempts(operator) == 1
    assert phone.face.verify(AGAIN)


@pytest.mark.platform("distributed")
def test_attempts_count_when_issued_even_in_parallel(operator, phone):
    operator.call("PUT", "/face/policy", {"back_off_seconds": 0, "lockout_attempts": 3})
    probes = [phone.hold("probe", lambda face: face.verify(THIEF)) for _ in range(7)]
    with ThreadPoolExecutor(len(probes)) as pool:
        replies = list(pool.map(lambda probe: phone.post("probe", probe), probes))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [403] * 4
    with pytest.raises(veilway.LockedOutError):
        phone.face.verify(OWN)
    phone.face.unlock()
    assert phone.face.verify(OWN)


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

    operator.call("PUT", "/face/policy", {"free_attempts": 2, "back_off_seconds": 3_000})
    for _ in range(2):
        assert is_rejected() and phone.face.verify(OWN)
    start = time.time()
    assert is_rejected() and is_rejected()
    assert_backs_off(3_000, start)
    assert attempts(operator) == 2

    phone.face.unlock()
    operator.call("PUT", "/face/policy", {"free_attempts": 1, "back_off_seconds": 1})
    assert is_rejected()
    operator.call("PUT", "/face/policy", {"free_attempts": 1, "back_off_seconds": 3_000})
    start = time.time()
    wait_until(is_rejected, "the short back-off to end")
    assert_backs_off(6_000, start)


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


def test_a_guessed_label_or_a_second_transfer_ends_the_attempt(phone):
    finish = phone.hold("finish", lambda face: face.verify(OWN))
    assert phone.refusal("release", flip(phone.requests["release"], -1)) == "used-entry"
    assert phone.refusal("finish", flip(finish, -1)) == "bad-message"
    assert phone.refusal("finish", finish) == "void-entry"


def test_a_proof_of_zeros_costs_an_attempt(operator, phone):
    probe, numbers = phone.hold("probe", lambda face: face.verify(THIEF)), 3 * 128 * 384
    refusal = phone.post("probe", splice(probe, len(probe) - 512 - numbers, bytes(numbers))).json()
    assert (refusal["code"], attempts(operator)) == ("bad-message", 1)
    assert "not a unit" in refusal["detail"]


def test_replacing_a_template_voids_its_open_attempts(phone):
    finish = phone.hold("finish", lambda face: face.verify(OWN))
    phone.face.enrol(AGAIN)
    assert phone.refusal("finish", finish) == "void-entry"
