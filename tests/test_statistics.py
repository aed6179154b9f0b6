"""Rounds of statistics: through HTTP and edge nodes, and a platform that cheats."""

import csv
import gzip
import json
import re
import struct
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import pytest
from structlog.testing import CapturingLogger
from veilway_core import ProtocolError, tasks
from veilway_core.providers import NodeKey
from veilway_core.statistics import digest, open_partial_decryption, round_name
from veilway_edge.keys import add_key
from veilway_edge.provider import Loader
from veilway_edge.statistics import masks
from veilway_edge.statistics.answers import answer_statistics
from veilway_runtime import threshold

from infra.harness.edges import Edge
from infra.harness.operator import bearer
from infra.tools import ROOT
from tests.support.rounds import LOG, SETTINGS, TERMS, run_round
from tests.support.wire import flip, splice

CITI_BIKE = ROOT.parent / "shared/data/trips/JC-201601-citibike-tripdata.csv.gz"
WORKER = NodeKey(bytes(32))
FIRST_MODULUS = struct.pack("<Q", 2**60 - 98_303)


@pytest.mark.platform("distributed")
def test_a_round_gives_only_its_suppressed_total(operator):
    for name in "abcd":
        Edge(operator, name, SETTINGS, trips_csv=LOG).in_thread()
    done = run_round(operator, ["a", "b", "c"])
    result = done["result"]
    assert (result["trips"], result["seconds"]) == (12, 3 * 961)
    assert {hour: trips for hour, trips in enumerate(result["trips_by_hour"]) if trips} == {
        8: 6,
        9: 3,
        23: 3,
    }
    cell = {
        "south": 48.2,
        "west": 16.3,
        "north": 48.205,
        "east": 16.305,
        "trips": 6,
        "seconds": 2_700,
    }
    assert (result["cells"], result["suppressed_cells"]) == ([cell], 1)
    table = operator.http.get(f"/statistics/{done['id']}?format=csv", headers=bearer(operator.key))
    assert [row["trips"] for row in csv.DictReader(table.text.splitlines())][-2:] == ["3", "6"]
    (usage,) = operator.call("GET", "/usage")
    assert (usage["kind"], usage["transactions"]) == ("statistics", 1) and usage[
        "bytes_out"
    ] > 10**7

    two = operator.http.post(
        "/statistics", json={**TERMS, "providers": ["a", "b", "a"]}, headers=bearer(operator.key)
    )
    assert "three providers" in two.json()["detail"]
    other = run_round(operator, ["a", "b", "c", "d"], first_day="2026-05-05", last_day="2026-05-09")
    assert other["result"] is None and "with other providers" in other["failure"]

    Edge(operator, "e", 'currency = "USD"').in_thread()
    dropped = run_round(
        operator, ["a", "b", "e"], first_day="2026-06-01", last_day="2026-06-01", patience=30
    )
    assert dropped["result"] is None and "provider e did not answer" in dropped["failure"]
    assert operator.usage("transactions") == 1


@dataclass
class Table:
    """Three providers with no platform between them, so that the test can be a cheating one."""

    providers: list
    terms: tasks.RoundTerms
    worker_key: bytes = WORKER.x_wing_key

    def ask(self, phase, earlier=(), who=None):
        task = tasks.Statistics(self.terms, phase, self.worker_key)
        answers = [answer_statistics(one, task, list(earlier)) for one in self.providers[:who]]
        return [answer.failure or answer.parts[0] for answer in answers]

    def encrypt_zeros(self, revealed):
        shares = [masks.without_mask_key(one) for one in revealed]
        return threshold.run("encrypt", round_name(self.terms), shares, [0]).objects[0]


@pytest.fixture
def table(tmp_path):
    providers = []
    for name in "abc":
        (folder := tmp_path / name).mkdir()
        (folder / "edge.toml").write_text(SETTINGS)
        (folder / "trips.csv").write_text(LOG)
        add_key(folder / "edge.keys")
        providers.append(Loader(folder / "edge.toml").load())
    roster = [(one.folder.name, one.keys[0].signing_key) for one in providers]
    return Table(
        providers,
        tasks.RoundTerms("round", roster, date(2026, 5, 4), date(2026, 5, 6), "UTC", None),
    )


def test_no_provider_decrypts_a_crafted_sum_or_twice(table):
    assert table.ask("encrypt", who=1) == ["bad-terms"]
    shares = table.ask("reveal", table.ask("commit"))
    assert table.ask("encrypt", [shares[0], shares[1], shares[1]], who=1) == ["bad-peer"]
    promises = table.ask("encrypt", shares)
    a, b, c = table.ask("show", promises)
    assert table.ask("show", promises[::-1], who=1) == ["bad-peer"]
    # Made for this round, or OpenFHE would refuse it even where no check of ours did.
    zeros = table.encrypt_zeros(shares)
    # The third provider colludes, and signs a ciphertext that it made after seeing the others.
    hashes = [digest(share) for share in shares], [promise[64:] for promise in promises]
    sign = partial(table.providers[2].keys[0].sign, digest("show", table.terms, *hashes))
    assert sign(c[64:]) == c
    for crafted in (
        [a, b, sign(zeros)],
        [a],
        [a, b],
        [a, a, a],
        [a, c, b],
        [a, b, c[:64] + zeros],
        [a, b, c, c],
    ):
        assert table.ask("decrypt", crafted) == ["bad-peer"] * 3

    partials = table.ask("decrypt", [a, b, c])
    assert table.ask("decrypt", [a, b, c]) == partials
    # A reader of the relay gets nothing from them.
    with pytest.raises(ProtocolError):
        open_partial_decryption(NodeKey(b"x" * 32), table.terms, partials[0])
    partials = [open_partial_decryption(WORKER, table.terms, one) for one in partials]
    name = round_name(table.terms)
    assert sum(threshold.run("fuse", name, partials).values[::2]) == 15
    assert sum(threshold.run("fuse", name, partials[:2]).values[::2]) != 15
    with pytest.raises(ProtocolError):
        threshold.run("fuse", name, [with_moduli_of_one(partials[0]), *partials[1:]])


def test_the_rounds_secret_key_opens_no_tally(table, monkeypatch):
    """A provider that crafts its ciphertext learns that key, with the platform's help."""
    run, made = threshold.run, []
    with monkeypatch.context() as patch:
        patch.setattr(threshold, "run", lambda *given: made.append(run(*given)) or made[-1])
        commitments = table.ask("commit")
    secrets = [one.objects[1] for one in made]
    shares = table.ask("reveal", commitments)
    stripped = [masks.without_mask_key(one) for one in shares]
    assert table.ask("encrypt", [shares[0], *stripped[1:]], who=1) == ["bad-peer"]
    a, b, c = (one[64:] for one in table.ask("show", table.ask("encrypt", shares)))

    def decrypt(*ciphertexts):
        name = round_name(table.terms)
        roles = zip(["lead", "follow", "follow"], secrets, strict=True)
        partials = [run(role, name, [secret, *ciphertexts]).objects[0] for role, secret in roles]
        return run("fuse", name, partials).values[: 2 * tasks.HOURS]

    total = decrypt(a, b, c)
    assert sum(total[::2]) == 15
    # Each of the three has the same log.
    alone = decrypt(b, table.encrypt_zeros(shares))
    assert all(3 * seen != value for seen, value in zip(alone, total, strict=True))


def test_a_node_logs_how_many_rows_it_dropped_and_no_value(table, monkeypatch):
    (table.providers[0].folder / "trips.csv").write_text(f"{LOG}2026-05-05 10:00:00,,48.2,16.3\n")
    monkeypatch.setattr("veilway_edge.statistics.answers._log", log := CapturingLogger())
    table.ask("commit", who=1)
    counts = {"logs": 1, "trips": 5, "placed": 4, "misplaced": 0, "dropped": {"unfinished": 1}}
    assert [call.kwargs for call in log.calls] == [counts]


def test_a_node_names_the_partner_with_which_it_has_no_mask(table, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(masks, "with_mask_key", lambda share, _: share)
        answer_statistics(
            table.providers[2], tasks.Statistics(table.terms, "commit", table.worker_key), []
        )
    shares = table.ask("reveal", table.ask("commit"))
    monkeypatch.setattr("veilway_edge.statistics.answers._log", log := CapturingLogger())
    assert table.ask("encrypt", shares, who=1) != ["bad-peer"]
    assert [call.kwargs for call in log.calls] == [{"signing_key": table.terms.roster[2][1].hex()}]


def with_moduli_of_one(serialised):
    """A polynomial lists its four towers' parameters by reference, and its noise is drawn under
    those. This puts new ones in place of the first polynomial's last three."""
    found = re.search(rb"\x04\0{7}\0{3}\x40.\0{3}((\0{3}\x40.\0{3}){3})", serialised, re.DOTALL)
    towers = b"".join(
        struct.pack("<4I4Q", 1 << 30, 1 << 31 | number, 32_768, 16_384, 1, 1, 0, 0)
        for number in (100, 101, 102)
    )
    return serialised[: found.start(1)] + towers + serialised[found.end(1) :]


def test_no_partner_can_switch_off_the_others_noise(table):
    """The first in the roster keeps every rule but one: its ciphertext has other moduli."""
    shares = table.ask("reveal", table.ask("commit"))
    _, *promises = table.ask("encrypt", shares)
    zeros = table.encrypt_zeros(shares)
    crafted, cheat = with_moduli_of_one(zeros), table.providers.pop(0).keys[0]
    commitments = [digest(share) for share in shares]
    promises.insert(0, cheat.sign(digest("encrypt", table.terms, commitments, []), digest(crafted)))
    shown = table.ask("show", promises)
    assert [len(one) for one in shown] == [64 + len(zeros)] * 2
    context = digest("show", table.terms, commitments, [promise[64:] for promise in promises])
    assert table.ask("decrypt", [cheat.sign(context, crafted), *shown]) == ["bad-peer"] * 2


def test_a_peer_chooses_nothing_of_an_object_but_reduced_residues():
    share, secret = threshold.run("share", "round", []).objects
    (ciphertext,) = threshold.run("encrypt", "round", [share] * 2, [1]).objects

    def unreduced(serialised):
        """The first tower's residues are followed by their modulus."""
        end = serialised.index(FIRST_MODULUS, 100_000)
        return splice(serialised, end - 8, FIRST_MODULUS)

    other_round = threshold.run("share", "other", []).objects[0]
    for bad in (with_moduli_of_one(share), unreduced(share), other_round, share + b"\0"):
        with pytest.raises(ProtocolError):
            threshold.run("encrypt", "round", [share, bad], [1])
    # The last fields are the level, the scaling factors and the encoding.
    for bad in (unreduced(ciphertext), flip(ciphertext, -24)):
        with pytest.raises(ProtocolError):
            threshold.run("lead", "round", [secret, bad, ciphertext])
    assert threshold.run("lead", "round", [secret, ciphertext, ciphertext]).objects


def test_a_provider_joins_no_round_whose_end_is_not_sealed_with_x_wing(table):
    for table.worker_key in (b"", WORKER.encryption_key):
        assert table.ask("commit", who=1) == ["bad-terms"]


def test_a_provider_refuses_too_few_or_unknown_partners(table):
    roster, first = table.terms.roster, table.providers[0]
    for shortened in (roster[:2], [*roster[:2], ("c", roster[1][1])]):
        table.terms = tasks.RoundTerms(
            "round", shortened, date(2026, 5, 4), date(2026, 5, 6), "UTC", None
        )
        assert table.ask("commit", who=1) == ["bad-terms"]
    (first.folder / "edge.toml").write_text(SETTINGS.replace("*", roster[1][1].hex()))
    table.providers[0] = Loader(first.folder / "edge.toml").load()
    table.terms = tasks.RoundTerms("round", roster, date(2026, 5, 4), date(2026, 5, 6), "UTC", None)
    assert table.ask("commit", who=1) == ["bad-terms"]


def test_bytes_that_crash_openfhe_are_only_an_error():
    share = threshold.run("share", "", []).objects[0]
    for bad in (b"", b"\xff" * 1_000, share[:5_000], share[:40] + b"\xff" * 64 + share[104:]):
        with pytest.raises(ValueError, match="OpenFHE refused"):
            threshold.run("encrypt", "", [share, bad], [1])


@pytest.mark.skipif(not CITI_BIKE.exists(), reason="the Citi Bike log is not in ../shared")
@pytest.mark.slow
def test_citi_bike_split_three_ways_adds_up(veilway):
    header, *rows = gzip.decompress(CITI_BIKE.read_bytes()).decode().splitlines()
    for part in range(3):
        own = (row for row in rows if int(row.split(",")[11]) % 3 == part)
        Path(f"{part}.csv").write_text("\n".join([header, *own]))
    result = json.loads(veilway("demo", "statistics", "0.csv", "1.csv", "2.csv", "--json").stdout)
    assert (result["trips"], result["seconds"]) == (7_479, 6_552_232)
    hours = [int(row.split(",")[1][11:13]) for row in rows]
    assert result["trips_by_hour"] == [hours.count(hour) for hour in range(24)]
