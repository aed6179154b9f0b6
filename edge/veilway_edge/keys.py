"""The node's key file: a secret in hexadecimal on each line, the newest first."""

import os
import re
import secrets
import tempfile
from pathlib import Path

from veilway_core.quote import NodeKey
from veilway_files import InputError


def read_keys(path: Path) -> list[NodeKey]:
    return [NodeKey(bytes.fromhex(line)) for line in _lines(path)]


def add_key(path: Path) -> None:
    """Puts a new key first. The one before stays, for devices that have not yet seen the
    new one."""
    lines = [secrets.token_hex(32), *(_lines(path)[:1] if path.exists() else [])]
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(*lines, sep="\n", file=draft, flush=True)
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def _lines(path: Path) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(10_000).split()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}): see `veilway edge init`"
        ) from None
    if not (lines and all(re.fullmatch(r"[0-9a-fA-F]{64}", line) for line in lines)):
        raise InputError(
            f"{path} is damaged: restore it, or delete it and run `veilway edge rotate`"
        )
    return lines
