"""Scalar products between devices, and with a provider."""

import numpy as np
import pytest
import veilway

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.harness.pairs import Pair


@pytest.mark.parametrize("largest", [1, 255])
@pytest.mark.platform("distributed")
def test_products_equal_the_plain_ones(operator, largest):
    rng, pair = np.random.default_rng(largest), Pair(operator)
    cases = [rng.integers(largest + 1, size=(2, length)) for length in (1, 4_096, 4_097, 65_536)]
    for ours, theirs in [*cases, np.full((2, 65_536), largest), np.zeros((2, 9), int)]:
        session = pair.host.invite_match(len(ours), largest=largest)
        assert pair.run(session, veilway.Session.product, (ours, theirs)) == ours @ theirs


def test_a_vector_outside_its_terms_is_refused(embedded):
    with Operator(embedded) as operator:
        client = operator.client()
        for vector in ([1], [2, 0], [0.5, 1], [-1, 0], "ab"):
            with pytest.raises(veilway.InvalidInputError):
                client.invite_match(2).product(vector)
        for length in (0, -1, 65_537):
            with pytest.raises(veilway.InvalidInputError):
                client.invite_match(length)


@pytest.mark.platform("distributed")
def test_a_device_matches_a_providers_vector(operator):
    ours, theirs = np.random.default_rng(0).integers(256, size=(2, 65_536))
    files = {"plans_json": plans(day=1), "cells_txt": "\r\n".join(map(str, theirs))}
    Edge(operator, "bikes", '[vectors]\ncells = "cells.txt"', **files).in_thread()
    client = operator.client()
    assert client.match("bikes", "cells", ours, largest=255) == ours @ theirs
    assert operator.usage("transactions") == 1
    for name, vector, largest in [
        ("other", ours, 255),
        ("cells", ours[1:], 255),
        ("cells", ours % 2, 1),
    ]:
        with pytest.raises(veilway.ProviderError, match="vector"):
            client.match("bikes", name, vector, largest=largest)
    with pytest.raises(veilway.NotFoundError):
        client.match("cabs", "cells", [1])
