"""What CPU time and bytes cost, in dollars. Bytes that come in are free."""

from typing import NamedTuple

from veilway_platform.billing.documents import Amounts
from veilway_platform.settings import Settings


class Costs(NamedTuple):
    cpu: float
    bytes: float


def price(settings: Settings, cpu_seconds: float, bytes_out: int) -> Costs:
    return Costs(
        cpu_seconds / 3600 * settings.price_per_core_hour,
        bytes_out / 1e9 * settings.price_per_gigabyte,
    )


def split_cost(settings: Settings, amounts: Amounts) -> Costs:
    """Only the sum of the two is stored, so it is shared out as today's prices would share it."""
    today = price(settings, amounts.cpu_seconds, amounts.bytes_out)
    of_bytes = amounts.cost * today.bytes / sum(today) if today.bytes else 0
    return Costs(amounts.cost - of_bytes, of_bytes)
