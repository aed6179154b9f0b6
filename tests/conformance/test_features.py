"""Every feature and every error, in every SDK."""

import pytest
import veilway

from tests.conformance.runner import SUITE, cases, differences, load, steps_of

FEATURES = sorted({path.stem for path in SUITE.glob("*.yaml")} - {"network"})


@pytest.mark.parametrize(("case", "sdks"), list(cases(*FEATURES)))
def test_case(play, case, sdks):
    play(case, sdks)


def test_the_suite_has_every_call_and_every_error():
    shared = [case for name in [*FEATURES, "network"] for case in load(name) if "sdks" not in case]
    steps = [step for case in shared for step in steps_of(case)]
    kinds = (
        veilway.Client,
        veilway.Venue,
        veilway.Tracker,
        veilway.Recorder,
        veilway.Face,
        veilway.Session,
    )
    calls = {name for kind in kinds for name in vars(kind) if name[0] != "_"}
    errors = {name.removesuffix("Error") for name in veilway.__all__ if name.endswith("Error")}
    arguments = {name for step in steps for name in step.get("with", {})}
    assert calls - {step.get("call") for step in steps} - arguments == {"close", "face"}
    assert errors - {step["fails"]["kind"] for step in steps if "fails" in step} == {"Veilway"}


@pytest.mark.parametrize(
    ("found", "wanted"),
    [
        ({}, {"x": None}),
        ({"x": None}, {"x": "*"}),
        ({"message": "one"}, {"message": "other"}),
        ([1, 2], [1]),
        ([{"x": 1}], [{"x": True}]),
        ("3.71", 3.7),
        (None, {}),
    ],
)
def test_a_wrong_answer_is_told_from_the_right_one(found, wanted):
    assert list(differences(found, wanted))
