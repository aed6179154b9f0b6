"""What the conformance suite leaves to Python: its own types."""

import math
from dataclasses import replace

import pytest
import veilway

from infra.harness.operator import Operator
from tests.conformance import site
from tests.conformance.world import World


def test_a_fix_has_json_values_and_equals_one_that_a_program_for_release_1_builds(embedded):
    with Operator(embedded) as operator:
        world = World(operator)
        world.tiled_hall()
        world.site()
        venue = operator.client().venue("hall")
        fix = venue.locate(world.values["scan"])
        assert [one.floor for one in (*venue.site().floors, *venue.plans())] == [1, 2, 2]
    assert fix.zones[0].properties.items() >= site.PROPERTIES.items()
    assert len(set(fix.zones)) == 2
    assert {fix} == {veilway.Fix(9, 9, 2, None, fix.neighbours, False)} != {replace(fix, x=8)}


@pytest.mark.parametrize(
    "call",
    [
        lambda recorder: recorder.add([("a", -50)]),
        lambda recorder: recorder.add({1: -50}),
        lambda recorder: recorder.add({"a": "-50"}),
        lambda recorder: recorder.add({"a": -50}, at="noon"),
        lambda recorder: recorder.mark("1", 2),
        lambda recorder: recorder.mark(1, 2, floor=True),
        lambda recorder: recorder.mark(1, 2, floor=math.nan),
        lambda recorder: recorder.mark(1, 2, building=["east"]),
    ],
)
def test_a_wrong_type_is_invalid_input(call):
    with pytest.raises(veilway.InvalidInputError):
        call(veilway.Recorder())
