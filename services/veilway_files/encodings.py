"""The encoding that a user names. Nothing is detected, and nothing falls back."""

import codecs
from pathlib import Path

from veilway_files import InputError


def codec_of(encoding: str | None) -> str:
    """UTF-8, which is the default, may have a byte order mark."""
    try:
        "".encode(name := codecs.lookup(encoding or "utf-8").name)  # Only a text codec does.
    except (LookupError, ValueError):
        raise InputError(
            f"the `encoding` {encoding!r} is unknown: name one such as utf-8, cp1252 or utf-16"
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def undecoded(source: Path | str, encoding: str | None) -> str:
    """The refusal of a file that is not in this encoding."""
    return (
        f"{source} is not {encoding or 'UTF-8'} text: name its `encoding`, such as cp1252 or "
        "utf-16, or save it as UTF-8"
    )
