"""A face login at 128 values: the cryptography alone, and through the SDK and HTTP."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from infra.harness.operator import Operator
from infra.reference.face import FaceReference
from infra.stack.deployment import Deployment
from loadtests.bench import programs
from loadtests.bench.figures import Figure, at_most, cpu_seconds, ms

_TARGET = 200
_LOGINS = 15


def run() -> Iterator[Figure]:
    power, core = programs.peers("face")["power"], programs.core("face")
    # A CPU that lacks a back end uses its best, which is then reported only once.
    runs = [programs.core("face", back_end=name) for name in ("avx2", "portable")]
    others = [one for one in runs if one["back_end"] != core["back_end"]]
    cpu, trips, size = _whole_path()

    def powers(name: str, seconds: float, target: int | None = None) -> Figure:
        basis = f"{ms(seconds)} to {ms(power)}"
        return at_most(f"{name}: GMP powers at 1536 bits", seconds / power, target, basis)

    back_end = core["back_end"]
    yield powers(f"Face login, cryptography, {back_end}", core["login"], _TARGET)
    yield powers(f"Face login, SDK to ledger, {back_end}", cpu, _TARGET)
    yield powers(f"Face login, the platform's cryptography, {back_end}", core["platform"])
    yield at_most("Face login: round trips", trips, 3)
    yield at_most("Face login: KB", size / 1e3, 800)
    for other in others:
        yield powers(f"Face login, cryptography, {other['back_end']}", other["login"])
    for one in (core, *others):
        yield powers(f"Face key generation, {one['back_end']}", one["key"])


def _whole_path() -> list[float]:
    """The CPU seconds of both processes, the round trips and the bytes, per login."""
    faces = FaceReference.random()
    with tempfile.TemporaryDirectory() as directory:
        platform = Deployment(Path(directory), {"stack_low": 0, "stack_high": 0})
        with platform, Operator(platform) as operator:
            operator.calibrate(faces)
            client, server = operator.client(), platform.processes["gateway"].pid
            face = operator.face(client)
            face.enrol(faces.embeddings[0])

            def totals_after(logins: int) -> list[float]:
                if not all(face.verify(faces.embeddings[1]) for _ in range(logins)):
                    raise AssertionError("the owner was rejected")
                trips, sent, received = client.traffic
                return [time.process_time() + cpu_seconds(server), trips, sent + received]

            before, after = totals_after(1), totals_after(_LOGINS)
    return [(now - then) / _LOGINS for now, then in zip(after, before, strict=True)]
