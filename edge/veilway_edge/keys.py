"""The node's key file: a secret in hexadecimal on each line, and then a line for each rotation.

Both have the newest first. A rotation's line is its handover, which is not secret.
"""

import os
import re
import secrets
import tempfile
from pathlib import Path

from veilway_core import ProtocolError
from veilway_core.providers import MAX_HANDOVERS, NodeKey
from veilway_files import InputError

_HANDOVER = "handover:"
_LINE = re.compile(rf"[0-9a-fA-F]{{64}}|{_HANDOVER}([0-9a-fA-F]{{2}})+")
_MAX_BYTES = 100_000


def read_keys(path: Path) -> list[NodeKey]:
    return [NodeKey(seed) for seed in _read(path)[0]]


def read_certificate(path: Path, key: NodeKey) -> bytes:
    """What shows devices that `key` follows from the node's earlier ones."""
    try:
        return key.certify(_read(path)[1])
    except ProtocolError:
        raise _damaged(path) from None


def add_key(path: Path) -> None:
    """Puts a new key first, signed by the one before. That stays, for devices that have not yet
    seen the new one."""
    seeds, handovers = _read(path) if path.exists() else ([], [])
    seed = secrets.token_bytes(32)
    if seeds:
        handovers.insert(0, NodeKey(seeds[0]).hand_over(NodeKey(seed).signing_key))
    lines = [one.hex() for one in [seed, *seeds[:1]]]
    lines += [_HANDOVER + one.hex() for one in handovers[:MAX_HANDOVERS]]
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(*lines, sep="\n", file=draft, flush=True)
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def _read(path: Path) -> tuple[list[bytes], list[bytes]]:
    """The secrets, and the handovers."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(_MAX_BYTES).split()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}): see `veilway edge init`"
        ) from None
    seeds = [line for line in lines if not line.startswith(_HANDOVER)]
    handovers = [line.removeprefix(_HANDOVER) for line in lines if line.startswith(_HANDOVER)]
    if not (seeds and all(map(_LINE.fullmatch, lines))):
        raise _damaged(path)
    return list(map(bytes.fromhex, seeds)), list(map(bytes.fromhex, handovers))


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged: restore it. Or else delete it, run `veilway edge rotate`, and ask "
        "the operator for `veilway provider reset`"
    )
