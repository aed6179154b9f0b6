"""The Kotlin SDK on the JVM against a live gateway, and what is packaged for apps."""

import io
import re
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import jwt
import numpy as np
import pytest
import veilway

from infra.harness.edges import Edge, plans
from infra.harness.kotlin import DIED, Puppet
from infra.harness.operator import Operator
from infra.mobile import android, bridge, kotlin, sample
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.tools import ROOT

MONDAY = datetime(2026, 5, 4, tzinfo=UTC)
IMPORTS = "android.app android.content android.graphics android.net.wifi java.time veilway"


@pytest.fixture
def operator(embedded):
    with Operator(embedded) as tenant:
        yield tenant


@pytest.fixture
def hall(operator):
    venue = RandomVenue()
    operator.put_venue("hall", venue)
    return venue


def locate(phone, hall, count=1):
    """Whether each of `count` fixes at once came from stock. All are checked."""
    heard = [hall.listen() for _ in range(count)]
    fixes = phone("locate", "hall", *map(hall.scan, heard))
    if fixes is DIED:
        return DIED
    for (*place, neighbours, stocked), dbm in zip(fixes, heard, strict=True):
        hall.check(veilway.Fix(*place, tuple(neighbours), stocked), dbm)
    return [fix[-1] for fix in fixes]


def assert_no_entry_went_twice(phone):
    entries = (phone.state / "released").read_text().split()
    assert len(entries) == len(set(entries)) > 0


def test_threads_share_one_new_token_and_never_an_entry(operator, hall):
    phone = Puppet(operator, tokens=["stale"])
    assert locate(phone, hall, 4) == [False] * 4
    assert phone("venues") == ["hall"]
    (phone.state / "released").unlink()
    assert phone("prepare", "hall", 6, 6) == [*range(7), 6]
    assert sorted(locate(phone, hall, 9)) == [False] * 3 + [True] * 6
    assert phone("locate", "hall", {"other": -60}) == {"error": "NothingHeard"}
    assert phone("locate", "nowhere", {"other": -60}) == {"error": "NotFound"}
    assert phone("prepare", "hall", -1, 1) == {"error": "InvalidInput"}
    assert_no_entry_went_twice(phone)


def test_death_at_any_step_reuses_nothing_and_spoils_nothing(operator, hall):
    def doomed(moment):
        """It dies before its first request, or after it, or before its second, and so on."""
        phone = Puppet(operator)
        phone("die-at", moment)
        return phone

    phone = Puppet(operator)
    assert locate(phone, hall) == [False]
    for moment in range(1, 7):
        assert locate(doomed(moment), hall) is DIED
    for moment in range(3, 9):
        assert doomed(moment)("prepare", "hall", 1, 1) is DIED
    assert phone("prepare", "hall", 40, 40)[-1] == 40
    for moment in (1, 2):
        assert locate(doomed(moment), hall) is DIED
        assert phone("stock", "hall") == 40 - moment
    # Six fixes at once have twelve such moments. At each, the other threads may be anywhere.
    for moment in (1, 4, 9):
        victim = Puppet(operator)
        assert locate(victim, hall) == [True]
        victim("die-at", moment)
        assert locate(victim, hall, 6) is DIED
    left = phone("stock", "hall")
    assert left >= 17 and sorted(locate(phone, hall, left + 1)) == [False] + [True] * left
    assert_no_entry_went_twice(phone)


def test_face_login(operator):
    faces, phone = FaceReference.random(), Puppet(operator, "phone")
    operator.calibrate(faces)
    phone("enrol", faces.embeddings[0], operator.grant("enrol"))
    assert faces.accepts(0, 1) and not faces.accepts(0, 9)
    assert (
        jwt.decode(phone("verify", faces.embeddings[1]), options={"verify_signature": False})[
            "nonce"
        ]
        == "nonce"
    )
    assert phone("verify", faces.embeddings[9]) is None
    assert phone("unlock", operator.grant("delete")) == {"error": "Authentication"}
    assert phone("unlock", operator.grant("unlock")) is None
    assert phone("delete", operator.grant("delete")) is None
    assert phone("verify", faces.embeddings[1]) == {"error": "NotEnrolled"}


def test_providers(operator):
    ours, theirs = np.random.default_rng(0).integers(256, size=(2, 500))
    settings = '[vectors]\ncells = "cells.txt"\n[rates]\nco2 = 3\n[billing]\ndirectory = "bills"'
    Edge(
        operator, "bikes", settings, plans_json=plans(ride=1), cells_txt="\n".join(map(str, theirs))
    ).in_thread()
    Edge(operator, "rail", plans_json=plans(ride=2.38)).in_thread()
    phone, legs = Puppet(operator), {"bikes": 11.5, "rail": 20}
    assert phone("catalogue") == [["bikes", "USD", ["ride"]], ["rail", "USD", ["ride"]]]
    for scheme, flow in [("CKKS", "PLATFORM"), ("BFV", "PROVIDERS"), ("BGV", "PLATFORM")]:
        assert phone("quote", scheme, flow, legs) == ["3.70", "USD", 1_890, 4_000]
    assert phone("invoice", legs, "bikes") == "3.70"
    assert phone("report", "bikes", 7) is None
    assert operator.call("GET", "/reports")[0]["total"] == 21
    assert phone("match", "bikes", "cells", ours) == ours @ theirs
    assert phone("match", "bikes", "other", ours) == {"error": "Provider"}

    assert phone("bundle", legs, "rail") is False
    bikes, rail = (one["signing_key"] for one in operator.call("GET", "/providers"))
    for key, outcome in [(bikes, {"error": "ProviderKey"}), (rail, "3.70")]:
        assert phone("pin", "rail", key) is None
        assert phone("invoice", legs, "bikes") == outcome


def test_a_kotlin_device_meets_a_python_one(operator):
    phone, friend = Puppet(operator), operator.client()
    at = [MONDAY + timedelta(hours=hour) for hour in range(24)]
    mine, theirs = [int(at[hour].timestamp()) for hour in (8, 12)], [veilway.Event(at[11], at[20])]

    session = friend.invitation(phone("invite-meet", MONDAY.date(), "UTC"))
    phone.tell("free", *mine)
    assert session.free_slots(theirs) == at[20:22]
    assert phone.answer() == [one.timestamp() for one in at[20:22]]

    session = friend.invitation(phone("invite-meet", MONDAY.date(), "UTC", "near"))
    phone.tell("nearest", *mine)
    start = session.nearest_meeting(theirs, home=(48.1, 16.2)).start
    assert start in at[20:22] and phone.answer() == start.timestamp()

    session = friend.invite_contacts(limit=16)
    assert phone("accept", session.link) == "contacts"
    phone.tell("common", "(212) 555-0100", "212 555 0101")
    assert (
        session.common_numbers(["+12125550100", "+442079460000"])
        == phone.answer()
        == ["+12125550100"]
    )

    session = friend.invite_match(3, largest=255)
    assert phone("accept", session.link) == "match"
    phone.tell("product", np.array([200, 2, 3]))
    assert session.product([255, 0, 1]) == phone.answer() == 51_003

    # Nobody comes, and a cancelled call does not sit out its wait of ten minutes.
    phone("invite-contacts")
    assert phone("give-up", "+12125550100") is None


def test_the_android_parts_under_robolectric():
    kotlin.test()
    report = (
        kotlin.PROJECT / "target/surefire-reports/veilway.android.AndroidTest.txt"
    ).read_text()
    assert re.search(r"Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0", report)


def test_a_project_elsewhere_builds_the_sample_and_the_guides_snippets(operator, tmp_path):
    project, venue = sample.copy(tmp_path), RandomVenue()
    snippets = re.findall(r"```kotlin\n(.*?)```", (ROOT / "docs/mobile.md").read_text(), re.DOTALL)
    head = "package sample\n" + "".join(
        f"import {name}.*\n" for name in [*IMPORTS.split(), "veilway.android"]
    )
    assert len(snippets) >= 4
    (project / "src/main/android/Guide.kt").write_text(head + "\n".join(snippets))
    dbm = venue.listen()
    x, y = venue.places[list(venue.neighbours(dbm)), :2].mean(axis=0).astype(int)
    login, price, fix, meeting = sample.run(project, operator, venue, dbm).splitlines()
    assert (login, price, meeting) == (
        "Logged in.",
        "The trip costs 3.82 USD.",
        "You are both free at 17:00.",
    )
    assert fix.startswith(f"You are at {x}, {y}, on floor ")


def test_the_aar_holds_the_classes_the_rules_and_a_small_library(tmp_path, monkeypatch):
    jar = next(kotlin.REPOSITORY.glob("veilway/veilway/*/*.jar"))
    monkeypatch.setattr(kotlin, "REPOSITORY", tmp_path)
    with ZipFile(path := android.package(jar, {"x86_64": kotlin.NATIVE})) as aar:
        classes = ZipFile(io.BytesIO(aar.read("classes.jar"))).namelist()
        assert aar.getinfo("jni/x86_64/libveilway_bridge.so").file_size < 5_000_000
        assert (
            b"com.sun.jna" in aar.read("proguard.txt") and "AndroidManifest.xml" in aar.namelist()
        )
    assert "veilway/android/PreparingService.class" in classes and not any(
        name.endswith(".so") for name in classes
    )
    pom = path.with_suffix(".pom").read_text()
    assert "<type>aar</type>" in pom and "robolectric" not in pom


def test_swifts_bindings_generate_and_have_every_case_that_our_layer_names():
    generated = (
        bridge.generate("swift", bridge.library("cdylib")) / "VeilwayBridge.swift"
    ).read_text()
    ours = "".join(
        path.read_text() for path in (ROOT / "mobile-sdk/swift/Sources/Veilway").glob("*.swift")
    )
    named = set(re.findall(r"(?:run\(|case let |case )\.(\w+)", ours))
    assert len(named) > 30 and named <= set(re.findall(r"case `?(\w+)", generated))
    assert set(re.findall(r"VeilwayBridge\.(\w+)", ours)) <= set(
        re.findall(r"(?:struct|enum|class) (\w+)", generated)
    )
