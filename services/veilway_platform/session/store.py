"""Who is in each session. A row goes when its host's ledger entry is pruned."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, select

from veilway_platform.jobs import Device
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import devices, entries, owned, sessions

# The column `guest_key` holds the guest's identity key, and then any X-Wing key.
_KEY_BYTES = 32


class Session(NamedTuple):
    host: str
    expires_at: int
    guest_key: bytes
    """Empty until the guest has joined."""
    x_wing_key: bytes
    """The guest's, if it gave one."""


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, tenant: str, kind: str, session: bytes) -> Session:
        query = (
            select(entries.c.device, entries.c.expires_at, sessions.c.guest_key)
            .select_from(entries.join(devices).outerjoin(sessions))
            .where(entries.c.id == session, entries.c.mode == mode(kind), owned(devices, tenant))
        )
        with self._database.read() as connection:
            row = connection.execute(query.where(entries.c.expires_at > int(time.time()))).first()
        if row is None:
            raise ProblemError(Code.SESSION_OVER)
        keys = row.guest_key or b""
        return Session(row.device, row.expires_at, keys[:_KEY_BYTES], keys[_KEY_BYTES:])

    def seat_guest(
        self, connection: Connection, session: bytes, guest: Device, key: bytes, x_wing_key: bytes
    ) -> None:
        """A session has one guest. This belongs in the transaction that charges it."""
        values = {"id": session, "guest": guest.id, "guest_key": key + x_wing_key}
        insert = self._database.insert(sessions).values(values)
        if not connection.execute(insert.on_conflict_do_nothing().returning(sessions.c.id)).first():
            raise ProblemError(Code.SESSION_OVER, "the invitation has been used")


def mode(kind: str) -> str:
    return f"{kind} session"
