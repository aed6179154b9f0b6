"""A face login in both protocols: the cryptography alone, and through the SDK and HTTP."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from infra.harness.operator import Operator
from infra.reference.face import FaceReference, Protocol
from infra.stack.deployment import Deployment
from loadtests.bench import programs, tiled
from loadtests.bench.figures import Figure, at_least, at_most, cpu_seconds, ms

_JL_CF_TARGET = 200
_ROUNDS = 5
_LOGINS: dict[Protocol, int] = {"ot": 200, "jl-cf": 3}


def run() -> Iterator[Figure]:
    core = programs.core("face")
    # A CPU that lacks a back end uses its best, which is then reported only once.
    runs = [core, *(programs.core("face", back_end=name) for name in ("avx2", "portable"))]
    by_back_end = {one["back_end"]: one for one in reversed(runs)}
    with tempfile.TemporaryDirectory() as directory:
        platform = Deployment(Path(directory), {"stack_low": 0, "stack_high": 0})
        with platform, Operator(platform) as operator:
            server = platform.processes["gateway"].pid
            fix, *_ = tiled.whole_path(operator, server)
            by_ot, by_jl_cf = (_whole_path(operator, server, protocol) for protocol in _LOGINS)
    yield from _by_ot(by_ot, fix, jl_cf=by_back_end["portable"]["login"])
    yield from _by_jl_cf(by_jl_cf, core, [by_back_end[name] for name in sorted(by_back_end)])


def _by_ot(whole_path: list[float], fix: float, jl_cf: float) -> Iterator[Figure]:
    core, (cpu, trips, size) = programs.core("face-by-ot", back_end="portable"), whole_path
    name, login = "Face login by OT", core["login"]
    yield at_least(
        f"{name}, cryptography, portable: times less CPU than JL-CF",
        jl_cf / login,
        75,
        f"{ms(login)} to {ms(jl_cf)}",
    )
    yield at_most(f"{name}, SDK to ledger: tiled fixes", cpu / fix, 4, f"{ms(cpu)} to {ms(fix)}")
    yield at_most(f"{name}: round trips", trips, 3)
    yield at_most(f"{name}: KB", size / 1e3, 70)
    yield at_most("Face enrolment by OT, cryptography: ms of CPU", 1_000 * core["enrolment"], None)


def _by_jl_cf(whole_path: list[float], core: Any, runs: list[Any]) -> Iterator[Figure]:
    power, (cpu, trips, size) = programs.peers("face")["power"], whole_path
    name, usual = "Face login by JL-CF", core["back_end"]

    def powers(label: str, seconds: float, target: int | None = None) -> Figure:
        basis = f"{ms(seconds)} to {ms(power)}"
        return at_most(f"{label}: GMP powers at 1536 bits", seconds / power, target, basis)

    yield powers(f"{name}, SDK to ledger, {usual}", cpu, _JL_CF_TARGET)
    yield powers(f"{name}, the platform's cryptography, {usual}", core["platform"])
    yield at_most(f"{name}: round trips", trips, 3)
    yield at_most(f"{name}: KB", size / 1e3, 800)
    for one in runs:
        target = _JL_CF_TARGET if one is core else None
        yield powers(f"{name}, cryptography, {one['back_end']}", one["login"], target)
        yield powers(f"Face key generation, {one['back_end']}", one["key"])


def _whole_path(operator: Operator, server: int, protocol: Protocol) -> list[float]:
    """A login's CPU in this process and the platform's, its round trips and its bytes."""
    faces, client, logins = FaceReference.random(), operator.client(), _LOGINS[protocol]
    operator.calibrate(faces)
    operator.call("PUT", "/face/policy", {"protocol": protocol, "logins_per_device": 10**6})
    face, probe = operator.face(client), faces.embeddings[1].tolist()
    face.enrol(faces.embeddings[0])

    def totals_after(count: int) -> list[float]:
        if not all(face.verify(probe) for _ in range(count)):
            raise AssertionError("the owner was rejected")
        trips, sent, received = client.traffic
        return [time.process_time() + cpu_seconds(server), trips, sent + received]

    totals = [totals_after(1), *(totals_after(logins) for _ in range(_ROUNDS))]
    return [float(figure) for figure in np.median(np.diff(totals, axis=0), axis=0) / logins]
