"""Sizes, money and lists, as messages to users give them."""

from collections.abc import Sequence


def size(count: float) -> str:
    return f"{count / 1e6:.2f} MB" if count >= 1e6 else f"{count / 1e3:.1f} KB"


def dollars(amount: float | None) -> str | None:
    return None if amount is None else f"${amount:,.{2 if amount >= 10 else 6}f}"


def some(names: Sequence[str], shown: int = 6) -> str:
    """The first few, and how many more there are."""
    listed = ", ".join(name[:40] for name in names[:shown])
    return listed if len(names) <= shown else f"{listed} and {len(names) - shown:,} more"
