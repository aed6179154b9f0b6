"""Bristol Fashion circuits between two devices."""

import gzip
import hashlib

import pytest
import veilway

from infra.harness.operator import Operator
from infra.harness.pairs import Pair
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data/circuits"
HALF_ADDER = "2 4\n2 1 1\n1 2\n\n2 1 0 1 2 XOR\n2 1 0 1 3 AND\n"

# FIPS 197, appendix C.1, and FIPS 180-4's initial hash value and its padding of "abc".
AES = 0x000102030405060708090A0B0C0D0E0F, 0x00112233445566778899AABBCCDDEEFF
INITIAL = 0x6A09E667BB67AE853C6EF372A54FF53A510E527F9B05688C1F83D9AB5BE0CD19
ABC = int.from_bytes(b"abc\x80".ljust(63, b"\0") + b"\x18")
CASES = {
    "aes_128.txt.gz": (*AES, 0x69C4E0D86A7B0430D8CDB78070B4C55A),
    "sha256.txt.gz": (ABC, INITIAL, int.from_bytes(hashlib.sha256(b"abc").digest())),
    "adder64.txt": (2**64 - 1, 5, 4),
    "sub64.txt": (3, 5, 2**64 - 2),
    "mult64.txt.gz": (3**30, 5**20, 3**30 * 5**20 % 2**64),
    "zero_equal.txt": (0, 1),
}


@pytest.fixture
def pair(embedded):
    with Operator(embedded) as operator:
        yield Pair(operator)


def outputs(pair, text, values):
    return pair.run(
        pair.host.invite_circuit(text),
        lambda own, given: own.outputs(text, given),
        (values[:1], values[1:]),
    )


@pytest.mark.skipif(not DATA.exists(), reason="the circuits are not in ../shared")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * ("sha256" in name)) for name in CASES]
)
def test_published_circuits_give_their_known_answers(pair, name):
    with (gzip.open if name.endswith(".gz") else open)(DATA / name, "rt") as file:
        assert outputs(pair, file.read(), CASES[name][:-1]) == [CASES[name][-1]]


def test_a_circuit_must_be_sound_and_the_one_that_was_named(pair):
    assert outputs(pair, HALF_ADDER, [1, 1]) == [2]
    for named, text, value, cause in [
        (HALF_ADDER, HALF_ADDER + "\n", 1, "another circuit"),
        (HALF_ADDER, HALF_ADDER, 2, "bits"),
        (None, HALF_ADDER.replace("AND", "OR"), 1, "line 6"),
        (None, "hello", 1, "three lines"),
    ]:
        with pytest.raises(veilway.InvalidInputError, match=cause):
            pair.host.invite_circuit(named or text).outputs(text, [value])
