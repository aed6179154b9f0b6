"""Files that outlast a crash."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_once(path: Path, content: bytes) -> bytes:
    """What the file holds once it is on disk."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", buffering=0) as draft:
        draft.write(content)
        os.fsync(draft.fileno())
        # A link never replaces a file, so replicas that share the directory agree.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
    sync_directory(path.parent)
    return path.read_bytes()


def sync_directory(directory: Path) -> None:
    handle = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
