"""What face login does in both protocols, through the SDK and HTTP, on both platforms."""

import json
import sqlite3
import time
from contextlib import closing, suppress

import httpx
import jwt
import numpy as np
import pytest
import veilway
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from infra.harness.operator import Operator, bearer
from infra.reference.face import FaceReference
from tests.support.faces import (
    AGAIN,
    FACES,
    OWN,
    STEPS,
    STRANGER,
    enrolled_phone,
    in_both_protocols,
    set_policy,
    set_up,
    template,
)
from tests.support.meddling import meddled
from tests.support.wire import TappedFace

pytestmark = in_both_protocols


@pytest.fixture
def phone(operator, protocol):
    return enrolled_phone(operator, protocol)


def fail_to_enrol(operator, protocol, embedding):
    TappedFace(operator).hold(STEPS[protocol].enrol, lambda face: face.enrol(embedding))


@pytest.mark.platform("distributed")
def test_a_login_gives_an_assertion_that_a_backend_can_check(operator, phone, protocol):
    before = phone.client.traffic
    login = phone.face.verify(AGAIN, nonce="from the backend")
    trips, sent, received = np.subtract(phone.client.traffic, before)
    assert login and trips == 3 and sent + received < 800_000

    keys = jwt.PyJWKClient(f"{operator.deployment.url}/v1/face/jwks.json")
    key = keys.get_signing_key_from_jwt(login.assertion)
    claims = jwt.decode(
        login.assertion, key, ["EdDSA"], audience=operator.name, issuer="veilway/face"
    )
    assert [claims[name] for name in ("sub", "device", "nonce")] == [
        "user",
        "phone",
        "from the backend",
    ]
    assert time.time() < claims["exp"] <= time.time() + 180
    assert (
        operator.http.get("/face/models/default", headers=bearer(login.assertion)).status_code
        == 401
    )

    refused = phone.face.verify(STRANGER)
    assert not refused and refused.assertion is None
    assert login.assertion[:20].encode() not in phone.replies[STEPS[protocol].last]
    (usage,) = [one for one in operator.call("GET", "/usage") if one["kind"] == "face"]
    assert usage["transactions"] == 2 and usage["cpu_seconds"] > 0
    assert template(operator)["protocol"] == protocol


def test_the_verdict_shows_in_no_size_and_no_log(embedded, protocol):
    def observe(embedding):
        """What a reader of the network sees of each step, and a reader of the logs."""
        responses.clear()
        with suppress(veilway.LockedOutError):
            verdicts.append(face.verify(embedding, nonce="nonce").accepted)
        log = embedded.processes["gateway"].log.read_text().splitlines()
        own = (json.loads(line) for line in log if operator.name in line)
        lines = {line.pop("job"): line for line in own}
        return [
            (len(one.content), lines[one.headers["Veilway-Job"]] | {"timestamp": None})
            for one in responses
        ]

    responses, verdicts = [], []
    with Operator(embedded) as operator:
        set_up(operator, protocol, lockout_attempts=1, free_attempts=1)
        watched = meddled(operator, lambda _, response: responses.append(response) or response)
        face = operator.face(operator.client(**watched))
        face.enrol(OWN)
        accepted, rejected, locked_out = map(observe, (AGAIN, STRANGER, AGAIN))
    assert verdicts == [True, False]
    assert accepted[-1] == rejected[-1] and accepted[0][1] == locked_out[0][1]


def test_either_verdict_rewrites_the_templates_row(embedded, protocol):
    def meddle(request, response):
        with closing(sqlite3.connect(embedded.directory / "data/veilway.sqlite")) as database:
            query = "SELECT * FROM face_templates WHERE tenant = ?"
            rows[request.url.path.rpartition("/")[2]] = database.execute(
                query, [operator.name]
            ).fetchone()
        return response

    with Operator(embedded) as operator:
        set_up(operator, protocol)
        operator.face(operator.client()).enrol(OWN)
        face, rows = operator.client(**meddled(operator, meddle)).face("user"), {}
        for embedding, accepted in [(AGAIN, True), (STRANGER, False)]:
            assert face.verify(embedding).accepted == accepted
            assert rows[STEPS[protocol].second] != rows[STEPS[protocol].last]


@pytest.mark.parametrize("code", ["void-entry", "used-entry"])
def test_no_login_starts_again_by_itself_once_a_reply_is_decrypted(embedded, protocol, code):
    def meddle(request, response):
        steps.append(step := request.url.path.rpartition("/")[2])
        is_refused = step == refused and steps.count(step) == 1
        return httpx.Response(410, json={"code": code, "detail": ""}) if is_refused else response

    with Operator(embedded) as operator:
        set_up(operator, protocol, back_off_seconds=0)
        _, first, second, last = STEPS[protocol]
        operator.face(operator.client()).enrol(OWN)
        face = operator.client(**meddled(operator, meddle)).face("user")
        for refused in (second, last):
            steps = []
            with pytest.raises(veilway.UnavailableError):
                face.verify(AGAIN)
            assert (steps.count(first), steps[-1]) == (1, refused)
        refused, steps = first, []
        assert face.verify(AGAIN)


def test_the_models_that_a_login_tries_do_not_depend_on_the_face(embedded, protocol):
    def meddle(request, response):
        if request.url.path.endswith(STEPS[protocol].first):
            probes.append(len(request.content))
            return httpx.Response(404, json={"code": "not-enrolled", "detail": ""})
        return response

    with Operator(embedded) as operator:
        set_up(operator, protocol)
        client = operator.client(**meddled(operator, meddle))
        operator.face(client).enrol(OWN)
        # An unfinished enrolment leaves its model on the device. This takes only faces near OWN.
        near = {"mean": FACES.embeddings[2].tolist(), "radius": 0.2, "threshold": 1}
        operator.call("PUT", "/face/calibrations/default", near)
        fail_to_enrol(operator, protocol, OWN)
        for embedding in (AGAIN, STRANGER):
            probes = []
            with pytest.raises(veilway.NotEnrolledError):
                client.face("user").verify(embedding)
            assert len(probes) == 2 and len(set(probes)) == 1


def test_an_embedding_of_another_length_than_the_template_costs_no_attempt(embedded, protocol):
    longer = FaceReference.random(values=256)
    with Operator(embedded) as operator:
        set_up(operator, protocol)
        face = operator.face(operator.client())
        face.enrol(OWN)
        operator.calibrate(longer)
        fail_to_enrol(operator, protocol, longer.embeddings[0])
        with pytest.raises(veilway.InvalidInputError, match="256 values, and model default has"):
            face.verify(longer.embeddings[1])
        assert template(operator)["attempts"] == 0
        assert face.verify(AGAIN)


@pytest.mark.platform("distributed")
def test_each_device_and_user_has_its_own_template_to_replace_and_delete(operator, phone):
    tablet = operator.face(operator.client("tablet"), device="tablet")
    with pytest.raises(veilway.NotEnrolledError):
        tablet.verify(OWN)
    tablet.enrol(OWN)
    guest = operator.face(phone.client, "guest@example.com/ü")
    guest.enrol(STRANGER)
    assert guest.verify(STRANGER) and not guest.verify(OWN)

    phone.face.enrol(STRANGER)
    restarted = operator.face(operator.client())
    assert restarted.verify(STRANGER) and not restarted.verify(OWN) and tablet.verify(AGAIN)
    listed = operator.call("GET", "/face/templates?user=user")
    assert [(one["device"], one["attempts"]) for one in listed] == [("phone", 1), ("tablet", 0)]

    restarted.delete()
    assert [one["device"] for one in operator.call("GET", "/face/templates?user=user")] == [
        "tablet"
    ]
    with Operator(operator.deployment) as rival:
        assert rival.call("GET", "/face/templates?user=user") == []
        assert rival.http.delete("/face/templates?user=user", headers=bearer(rival.key)).is_error
    operator.call("DELETE", "/face/templates?user=user&device=tablet")
    for face in (restarted, tablet):
        with pytest.raises(veilway.NotEnrolledError):
            face.verify(OWN)
    assert guest.verify(STRANGER)


@pytest.mark.platform("distributed")
def test_a_new_calibration_keeps_old_templates_good(operator, phone, protocol):
    operator.calibrate(FaceReference(FACES.embeddings[3:20] + 0.01, threshold=600))
    # An enrolment that fails leaves the device with both calibrations.
    phone.hold(STEPS[protocol].enrol, lambda face: face.enrol(OWN))
    assert phone.face.verify(AGAIN)

    phone.face.enrol(OWN)
    assert not phone.face.verify(AGAIN) and phone.face.verify(OWN)


def test_the_longest_embeddings_turn_exactly_at_the_threshold(embedded, protocol):
    faces = FaceReference.random(512)
    with Operator(embedded) as operator:
        operator.calibrate(faces, "wide")
        set_policy(operator, protocol=protocol)
        face = operator.face(operator.client(), model="wide")
        face.enrol(faces.embeddings[0].astype(np.float64))
        for margin in (0, 1):
            faces.threshold = faces.least_threshold(0, 1, protocol) - 1 + margin
            operator.calibrate(faces, "wide")
            assert face.verify(faces.embeddings[1]).accepted == bool(margin)


def test_an_unusable_embedding_is_refused_and_costs_no_attempt(operator, phone):
    foreign = np.random.default_rng(1).normal(0, 0.09, 128)
    for embedding, cause in [
        ([np.nan, *OWN[1:]], "NaN"),
        (OWN[1:], "127 values"),
        (foreign, "another model"),
        (FACES.mean, "another model"),
        ([list(OWN)], "flat sequence"),
        ("1" * 128, "flat sequence"),
    ]:
        for call in (phone.face.enrol, phone.face.verify):
            with pytest.raises(veilway.InvalidInputError, match=cause):
                call(embedding)
    with pytest.raises(veilway.InvalidInputError, match="enrolled with model default"):
        phone.client.face("user", model="other").verify(OWN)
    with pytest.raises(veilway.NotFoundError, match="calibrate"):
        operator.face(phone.client, model="other").enrol(OWN)
    with pytest.raises(veilway.InvalidInputError, match="takes a grant"):
        phone.client.face("user").delete()
    assert template(operator)["attempts"] == 0


def test_attested_enrolment_is_a_tenants_choice(operator, phone, protocol):
    attester = Ed25519PrivateKey.generate()
    set_policy(operator, attestation_key=attester.public_key().public_bytes_raw().hex())
    request, key = phone.face.attestation_request(), attester.private_bytes_raw()
    with pytest.raises(veilway.AuthenticationError, match="attester"):
        phone.face.enrol(STRANGER)
    for user, signing_key in [("other", key), ("user", bytes(32))]:
        forged = veilway.attest_face(request, STRANGER, user=user, signing_key=signing_key)
        with pytest.raises(veilway.AuthenticationError, match="attester"):
            phone.face.enrol_attested(forged)
    assert phone.face.verify(AGAIN)

    phone.face.enrol_attested(veilway.attest_face(request, STRANGER, user="user", signing_key=key))
    assert phone.face.verify(STRANGER)
    assert not phone.face.verify(OWN)
    assert (template(operator)["attested"], template(operator)["protocol"]) == (True, protocol)
    tablet = operator.face(operator.client("tablet"), device="tablet")
    tablet.attestation_request()
    with pytest.raises(veilway.InvalidInputError, match="another request"):
        tablet.enrol_attested(veilway.attest_face(request, OWN, user="user", signing_key=key))
