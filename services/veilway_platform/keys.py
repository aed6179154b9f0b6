"""The master key, and everything that is derived from it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from veilway_platform.problems import SettingsError
from veilway_platform.settings import Settings


class Key:
    """A secret that gives other secrets, and shows nothing of itself in logs."""

    def __init__(self, material: bytes) -> None:
        self._material = material

    def derive(self, *context: str | bytes) -> bytes:
        """32 bytes by HKDF-SHA-256. Each part of the context is under 256 bytes."""
        parts = (part.encode() if isinstance(part, str) else part for part in context)
        info = b"".join(bytes([len(part)]) + part for part in parts)
        return HKDF(SHA256(), 32, salt=b"veilway 1", info=info).derive(self._material)


def master_key(settings: Settings) -> Key:
    """The key in the settings, or else the embedded platform's own, made on first use."""
    if settings.master_key:
        return Key(settings.master_key.get_secret_value().strip().encode())
    path = settings.data_dir / "master.key"
    if not path.exists():
        _create(path)
    material = path.read_bytes().strip()
    if len(material) < 32:
        raise SettingsError(f"{path} is damaged: restore it, or delete it to void all stock")
    return Key(material)


def _create(path: Path) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(secrets.token_hex(32).encode())
        os.fsync(draft.fileno())
        # A link never replaces a file, so processes that start together agree on one key.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
