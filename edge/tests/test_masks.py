"""The masks that providers put on their tallies."""

import random
from datetime import date

import pytest
from veilway_core import ProtocolError
from veilway_core.tasks import RoundTerms
from veilway_edge.statistics.masks import masked, with_mask_key, without_mask_key

TERMS = RoundTerms("round", [], date(2026, 5, 4), date(2026, 5, 6), "UTC", None)
SHARE = b"a key share"
SECRET = b"a" * 32


@pytest.mark.parametrize("seed", range(20))
def test_masks_cancel_whichever_nodes_are_of_release_1(seed):
    rng = random.Random(seed)
    secrets = [rng.choice([b"", rng.randbytes(32)]) for _ in range(rng.randint(3, 10))]
    revealed = [with_mask_key(SHARE, secret) if secret else SHARE for secret in secrets]
    tallies = [[rng.randrange(1_000) for _ in range(5)] for _ in secrets]
    sent = [masked(tallies[n], TERMS, n, secret, revealed) for n, secret in enumerate(secrets)]

    assert {without_mask_key(one) for one in revealed} == {SHARE}
    assert list(map(sum, zip(*sent, strict=True))) == list(map(sum, zip(*tallies, strict=True)))
    for secret, tally, shown in zip(secrets, tallies, sent, strict=True):
        assert (shown != tally) == (bool(secret) and sum(map(bool, secrets)) > 1)


def test_masks_stay_what_nodes_in_the_field_derive():
    revealed = [with_mask_key(SHARE, secret) for secret in (SECRET, b"b" * 32)]
    key = bytes.fromhex("4049502db92ca2342c3f92dac5d6de7c85db5df5407a5b4996ce39f2efb7e827")
    assert revealed[0] == SHARE + b"veilway mask key 1" + key
    assert masked([0, 0], TERMS, 0, SECRET, revealed) == [
        2425390312120935037044175234295496883998648549723571743524,
        2342042557380691344936474072352659143152000201664764445764,
    ]


def test_a_copied_mask_key_cancels_no_mask():
    honest = with_mask_key(SHARE, b"b" * 32)
    assert masked([7], TERMS, 1, SECRET, [honest, with_mask_key(SHARE, SECRET), honest]) != [7]


def test_a_mask_key_of_low_order_ends_the_round():
    own = with_mask_key(SHARE, SECRET)
    with pytest.raises(ProtocolError, match="mask key"):
        masked([7], TERMS, 0, SECRET, [own, own[:-32] + bytes(32)])
