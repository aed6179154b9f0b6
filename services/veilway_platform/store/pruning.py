"""Removes what can no longer matter, in transactions short enough to hold up no job."""

from sqlalchemy import select

from veilway_platform.store.bundle import Store
from veilway_platform.store.schema import DAY, drafts, entries, quotas, visits

_ROWS = 2_000

# Longer than any job lives, and than clocks differ. A pruned entry is refused like any unknown one.
_GRACE = 3_600


def prune(store: Store, now: int) -> None:
    expired = select(entries.c.id).where(entries.c.expires_at < now - _GRACE).limit(_ROWS)
    removed = _ROWS
    while removed == _ROWS:
        with store.database.write() as connection:
            removed = connection.execute(entries.delete().where(entries.c.id.in_(expired))).rowcount
    with store.database.write() as connection:
        connection.execute(quotas.delete().where(quotas.c.day < (now - _GRACE) // DAY))
        connection.execute(visits.delete().where(visits.c.expires_at < now))
        connection.execute(drafts.delete().where(drafts.c.created_at < now - DAY))
    while store.usage.roll_up(before=now - _GRACE):
        pass
