"""A phone with an enrolled face, in either protocol."""

from typing import NamedTuple

import pytest

from infra.reference.face import FaceReference
from tests.support.wire import TappedFace

FACES = FaceReference.random()
OWN, AGAIN, STRANGER = FACES.embeddings[[0, 1, 9]]


class Steps(NamedTuple):
    enrol: str
    """The one that spends the grant."""
    first: str
    second: str
    last: str


STEPS = {
    "ot": Steps("confirm", "multiply", "compare", "decide"),
    "jl-cf": Steps("enrol", "probe", "release", "finish"),
}

in_both_protocols = pytest.mark.parametrize("protocol", STEPS)


def set_up(operator, protocol, **rules):
    operator.calibrate(FACES)
    set_policy(operator, protocol=protocol, **rules)


def set_policy(operator, **rules):
    operator.call("PUT", "/face/policy", operator.call("GET", "/face/policy") | rules)


def enrolled_phone(operator, protocol, **rules):
    set_up(operator, protocol, **rules)
    phone = TappedFace(operator)
    phone.face.enrol(OWN)
    return phone


def template(operator):
    (found,) = operator.call("GET", "/face/templates?user=user")
    return found
