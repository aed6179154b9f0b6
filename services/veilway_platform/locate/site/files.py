"""Files that are read whole."""

from pathlib import Path

from veilway_files import InputError
from veilway_files.wording import size


def read_limited(path: Path, limit: int, advice: str) -> bytes:
    """`advice` is for a file of over `limit` bytes. Refusals leave the path to the caller."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}") from error
    if len(content) > limit:
        raise InputError(f"the file is over the limit of {size(limit)}: {advice}")
    if not content:
        raise InputError("the file is empty")
    return content
