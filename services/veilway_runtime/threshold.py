"""Threshold BFV, by OpenFHE in a child process.

Its wheel needs a Python of its own. That also keeps a crash on bad bytes out of the service.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import msgspec
from veilway_core import ProtocolError

Operation = Literal["share", "encrypt", "lead", "follow", "fuse"]

_HOME = Path(sys.prefix, "openfhe")
_PYTHON = (str(_HOME / "bin/python"), "-I")
_REQUIREMENT = (
    "openfhe==1.6.1.0.22.4 "
    "--hash=sha256:1968d9e803c423fdefda872124a08ae773dacd506473a1e25575d31d12e3e968"
)
_SECONDS = 120

# The wheel looks for OpenMP on the machine, which may have none.
_VARIABLES = {
    "LD_LIBRARY_PATH": str(_HOME / "lib"),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class MissingError(Exception):
    def __init__(self) -> None:
        super().__init__("OpenFHE is not installed: run `veilway edge install-openfhe`")


class Outcome(msgspec.Struct):
    objects: list[bytes]
    values: list[int]
    cpu_seconds: float


def run(
    operation: Operation, name: str, objects: list[bytes], values: list[int] | None = None
) -> Outcome:
    """One of the operations in `_openfhe.py`, for the round that `name` stands for."""
    require_installed()
    command = [*_PYTHON, str(Path(__file__).with_name("_openfhe.py")), operation, name]
    given = msgspec.json.encode({"objects": objects, "values": values or []})
    try:
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            check=True,
            timeout=_SECONDS,
            env=_VARIABLES,
        )
        return msgspec.json.decode(done.stdout, type=Outcome)
    except (subprocess.SubprocessError, msgspec.DecodeError):
        raise ProtocolError("OpenFHE refused a key or a ciphertext") from None


def require_installed() -> None:
    if not (_HOME / ".complete").exists():
        raise MissingError


def install() -> None:
    """Fetches Python 3.10 from conda-forge, and OpenFHE's own wheel, into this environment."""
    from rattler import VirtualPackage, install, solve

    async def fetch() -> None:
        specs = ["python=3.10", "numpy", "pip"]
        records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        await install(records, _HOME, show_progress=False)

    asyncio.run(fetch())
    (pins := _HOME / "requirements.txt").write_text(_REQUIREMENT)
    pip = [*_PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "-r", str(pins)]
    subprocess.run(pip, check=True, env={**os.environ, "PIP_ROOT_USER_ACTION": "ignore"})
    subprocess.run([*_PYTHON, "-c", "import openfhe"], check=True, env=_VARIABLES)
    (_HOME / ".complete").touch()
