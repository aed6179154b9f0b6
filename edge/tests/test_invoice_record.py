"""A billing provider's record, shared among threads and replicas."""

import threading
from concurrent.futures import ThreadPoolExecutor

from veilway_edge.quote.invoices import Invoices

from infra.stack.process import DEADLINE_SECONDS

REPLICAS = 8


def test_a_bill_that_reaches_every_replica_at_once_is_settled_once(tmp_path):
    settled, claimed = [], threading.Barrier(REPLICAS, timeout=DEADLINE_SECONDS)

    def answer(replica):
        invoices = Invoices(tmp_path)
        assert invoices.claim("bill", b"total")
        claimed.wait()
        return invoices.answer_once("bill", lambda: settled.append(replica) or bytes([replica]))

    with ThreadPoolExecutor(REPLICAS) as pool:
        notes = set(pool.map(answer, range(REPLICAS)))
    assert len(settled) == 1
    assert notes == {bytes(settled)}
