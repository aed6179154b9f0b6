"""The measuring programs that run outside this process."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from infra.tools import ROOT, TOOLS


def json_of(command: list[Path | str], **variables: str) -> Any:
    return json.loads(subprocess.check_output(command, env={**os.environ, **variables}))


def core(feature: str, back_end: str | None = None) -> Any:
    """A feature's cryptography alone, in CPU seconds, on a big-number back end or the usual one."""
    variables = {"VEILWAY_BIGNUM": back_end} if back_end else {}
    return json_of([ROOT / "target/release/examples/measure", feature], **variables)


def peers(feature: str) -> Any:
    return json_of([TOOLS / "peers/bin/python", Path(__file__).with_name("peers.py"), feature])
