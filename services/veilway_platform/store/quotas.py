"""Daily counters, charged in the transaction of the claim that they ration."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, text

from veilway_platform.jobs import Device
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.schema import DAY

_CHARGE = text("""
    INSERT INTO quotas (tenant, name, day, device, used) VALUES (:tenant, :name, :day, :device, 1)
    ON CONFLICT (tenant, name, day) DO UPDATE SET used = quotas.used + 1
    RETURNING used
""")


@dataclass(frozen=True)
class Ration:
    what: str
    """Names the counter, and reads well after a number: "fixes in station"."""
    limit: int
    shared: bool = False
    """Whether all of the tenant's devices draw on it."""
    pair: str = ""
    """Names two devices, if it is theirs together."""


def charge(connection: Connection, device: Device, rations: Iterable[Ration]) -> None:
    """Raises `quota-exceeded`, on which the caller's transaction must roll back."""
    day, second = divmod(int(time.time()), DAY)
    for ration in rations:
        holder = None if ration.shared or ration.pair else device.id
        name = f"{holder or ration.pair or 'all'}/{ration.what}"
        row = {"tenant": device.tenant, "name": name, "day": day, "device": holder}
        if connection.execute(_CHARGE, row).scalar_one() > ration.limit:
            whose = (
                "all devices'"
                if ration.shared
                else "this pair's"
                if ration.pair
                else "this device's"
            )
            detail = f"{whose} quota of {ration.limit} {ration.what} is used up until midnight UTC"
            raise ProblemError(Code.QUOTA_EXCEEDED, detail, retry_after=DAY - second)
