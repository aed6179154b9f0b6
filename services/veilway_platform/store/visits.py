"""Browsers that are signed in to the console. Each holds a random secret, and never the key."""

import hmac
import secrets
import time
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import select

from veilway_platform.documents import ApiKey
from veilway_platform.problems import Code, ProblemError
from veilway_platform.settings import Settings
from veilway_platform.store.api_keys import ApiKeys, has_secret
from veilway_platform.store.database import Database
from veilway_platform.store.schema import api_keys, visits

VISIT_SECONDS = 12 * 3600


class Notice(BaseModel):
    """What the next page says of the last action."""

    headline: str
    lines: list[str] = []
    warnings: list[str] = []


class StoredVisit(NamedTuple):
    id: bytes
    key: ApiKey | None
    """None for the administrator."""
    notice: Notice | None


class Visits:
    def __init__(self, database: Database, keys: ApiKeys, settings: Settings) -> None:
        self._database = database
        self._keys = keys
        self._admin_key = settings.admin_key.get_secret_value() if settings.admin_key else ""

    def begin(self, key_secret: str | None) -> str:
        """Returns the visit's secret. Authenticate first. None stands for the administrator."""
        secret, digest = secrets.token_hex(32), None
        with self._database.write() as connection:
            if key_secret is not None:
                query = select(api_keys.c.digest).where(has_secret(key_secret))
                digest = connection.scalar(query.with_for_update(read=True, key_share=True))
                if digest is None:
                    raise _ended()
            visit = {
                "id": _id(secret, "" if digest else self._admin_key),
                "key": digest,
                "expires_at": int(time.time()) + VISIT_SECONDS,
            }
            connection.execute(visits.insert(), visit)
        return secret

    def find(self, secret: str) -> StoredVisit:
        """Refuses one that has ended, or whose key has."""
        is_named = (visits.c.id == _id(secret, "")) & visits.c.key.is_not(None)
        if self._admin_key:
            is_named |= visits.c.id == _id(secret, self._admin_key)
        query = select(visits).where(is_named, visits.c.expires_at > int(time.time()))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise _ended()
        key = None if row.key is None else self._keys.use(api_keys.c.digest == row.key)
        return StoredVisit(row.id, key, Notice(**row.notice) if row.notice else None)

    def set_notice(self, visit_id: bytes, notice: Notice | None) -> None:
        update = visits.update().where(visits.c.id == visit_id)
        with self._database.write() as connection:
            connection.execute(update.values(notice=notice and notice.model_dump()))

    def end(self, visit_id: bytes) -> None:
        with self._database.write() as connection:
            connection.execute(visits.delete().where(visits.c.id == visit_id))


def _id(secret: str, admin_key: str) -> bytes:
    """An administrator's visit depends on that key, so that a new key ends it."""
    return hmac.digest(admin_key.encode(), secret.encode(), "sha256")


def _ended() -> ProblemError:
    return ProblemError(Code.UNAUTHENTICATED, "this visit has ended: sign in again")
