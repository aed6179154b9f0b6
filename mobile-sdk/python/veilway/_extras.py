"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Has a failed import in the block say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"{error.name} is missing: install with `pip install '.[{extra}]'`"
        raise ModuleNotFoundError(advice, name=error.name) from error
