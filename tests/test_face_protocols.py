"""What sets the two protocols of face login apart, and how a user moves between them."""

import pytest
import veilway

from infra.harness.operator import Operator, metric
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.stack.process import free_port, wait_until
from tests.support.faces import (
    AGAIN,
    OWN,
    STEPS,
    STRANGER,
    enrolled_phone,
    set_policy,
    set_up,
    template,
)
from tests.support.meddling import meddled, weighed


def folder(operator):
    return operator.deployment.directory / f"devices/{operator.name}/phone/veilway/face"


def files(operator):
    return sorted(path.name.partition("-")[0] for path in folder(operator).glob("*/*"))


@pytest.mark.parametrize(("values", "most"), [(128, 70_000), (512, 200_000)])
def test_ot_is_the_default_and_takes_few_bytes(operator, values, most):
    faces, sizes = FaceReference.random(values), []
    operator.calibrate(faces)
    face = operator.face(operator.client(**weighed(operator, sizes)))
    face.enrol(faces.embeddings[0])
    model, _link_offer, _link_set_up, *steps = sizes
    assert model + sum(steps) < 150_000 and files(operator) == ["ot", "share"]
    sizes.clear()
    assert face.verify(faces.embeddings[1])
    assert len(sizes) == 3 and sum(sizes) <= most


def test_the_longest_user_id_and_nonce_fit_the_longest_embedding(operator):
    faces, longest = FaceReference.random(512), "x" * 255
    operator.calibrate(faces, "m" * 63)
    face = operator.face(operator.client(), longest, model="m" * 63)
    face.enrol(faces.embeddings[0])
    assert face.verify(faces.embeddings[1], nonce=longest)
    request = face.attestation_request()
    face.enrol_attested(
        veilway.attest_face(request, faces.embeddings[9], user=longest, signing_key=bytes(32))
    )
    assert face.verify(faces.embeddings[9], nonce=longest)


@pytest.mark.platform("distributed")
def test_a_template_keeps_its_protocol_until_its_user_enrols_again(operator):
    phone = enrolled_phone(operator, "jl-cf")
    for old, new, kept in [("jl-cf", "ot", ["ot", "share"]), ("ot", "jl-cf", ["key", "model"])]:
        set_policy(operator, protocol=new)
        phone.hold("share" if new == "ot" else "enrol", lambda face: face.enrol(STRANGER))
        assert phone.face.verify(AGAIN) and template(operator)["protocol"] == old
        phone.face.enrol(OWN)
        assert phone.face.verify(AGAIN) and template(operator)["protocol"] == new
        assert files(operator) == kept
    phone.face.delete()
    assert files(operator) == []


def test_a_confirmation_whose_reply_is_lost_leaves_the_device_able_to_log_in(operator):
    phone = enrolled_phone(operator, "ot")
    confirmation = phone.hold("confirm", lambda face: face.enrol(STRANGER))
    assert phone.face.verify(AGAIN)
    assert phone.post("confirm", confirmation).is_success
    assert phone.face.verify(STRANGER) and not phone.face.verify(OWN)
    assert template(operator)["attempts"] == 1


def test_a_confirmation_that_arrives_after_the_next_leaves_the_device_able_to_log_in(operator):
    phone = enrolled_phone(operator, "ot")
    late = phone.hold("confirm", lambda face: face.enrol(STRANGER))
    phone.face.enrol(AGAIN)
    before = phone.client.traffic.round_trips
    assert phone.face.verify(OWN) and phone.client.traffic.round_trips == before + 3
    assert phone.post("confirm", late).is_success
    assert phone.face.verify(STRANGER)

    (kept,) = folder(operator).glob("*/unconfirmed-*")
    kept.rename(kept.with_name("unconfirmed-1-expired"))
    phone.face.enrol(OWN)
    assert files(operator) == ["ot", "share"]


def test_a_deletion_waits_for_an_enrolment(operator):
    def meddle(request, response):
        if request.url.path.endswith("/share"):
            with pytest.raises(veilway.UnavailableError, match="changing a face"):
                operator.face(operator.client(patience=0.1)).delete()
        return response

    set_up(operator, "ot")
    face = operator.face(operator.client(**meddled(operator, meddle)))
    face.enrol(OWN)
    assert face.verify(AGAIN)


def test_a_policy_that_names_no_protocol_keeps_it(operator):
    for given, kept in [({}, "ot"), ({"protocol": "jl-cf"}, "jl-cf"), ({}, "jl-cf")]:
        assert operator.call("PUT", "/face/policy", given)["protocol"] == kept


@pytest.mark.parametrize("after", ["default", "share"])
def test_an_enrolment_follows_a_policy_that_changes_under_it(operator, after):
    def meddle(request, response):
        if request.url.path.endswith(after):
            set_policy(operator, protocol="jl-cf")
        return response

    set_up(operator, "ot")
    operator.face(operator.client(**meddled(operator, meddle))).enrol(OWN)
    assert template(operator)["protocol"] == "jl-cf"


def test_templates_outlast_a_new_master_key_and_fixes_share_their_link(tmp_path):
    port, hall = free_port(), RandomVenue()
    before = Deployment(tmp_path, {"stack_low": 0}, port=port)
    with before, Operator(before) as operator:
        tiles = operator.put_tiled_venue("hall", hall)
        set_up(operator, "ot", back_off_seconds=0)
        operator.face(operator.client()).enrol(OWN)
        before.processes["gateway"].stop()
        with Deployment(tmp_path, before.settings | {"master_key": "k" * 64}, port=port):
            client = operator.client()
            assert not client.face("user").verify(STRANGER)
            # The void link has cost no attempt.
            assert template(operator)["attempts"] == 1
            tiles.locate(client.venue("hall"), hall)
            assert client.face("user").verify(AGAIN)
            usage = {one["kind"]: one["transactions"] for one in operator.call("GET", "/usage")}
            assert usage["link"] == 2


def test_a_login_by_ot_runs_in_the_quick_lane(distributed):
    def answered(step):
        labels = {"kind": "face", "step": step, "outcome": "ok"}
        return metric(distributed, "quick", "veilway_jobs_total", **labels)

    with Operator(distributed) as operator:
        before = [answered(step) for step in STEPS["ot"]]
        assert enrolled_phone(operator, "ot").face.verify(AGAIN)
        assert all(answered(step) > then for step, then in zip(STEPS["ot"], before, strict=True))


def test_a_later_jl_cf_login_takes_its_randomisers_from_the_stack(distributed):
    def count(process, name, **labels):
        return metric(distributed, process, f"veilway_stack_{name}_total", kind="face", **labels)

    with Operator(distributed) as operator:
        phone = enrolled_phone(operator, "jl-cf")
        hits = count("slow", "takes", outcome="hit")

        def logs_in_from_the_stack():
            assert phone.face.verify(AGAIN)
            return count("slow", "takes", outcome="hit") > hits

        wait_until(logs_in_from_the_stack, "a refill")
        # The repeat has no pack of its own, and computes the same reply.
        assert phone.post("probe", phone.requests["probe"]).content == phone.replies["probe"]
