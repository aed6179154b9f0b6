"""Operators' and providers' keys. They are 256 random bits, so a plain hash protects them."""

import hashlib
import secrets
import time
from typing import Any

from sqlalchemy import Row, select

from veilway_platform.documents import ApiKey, IssuedKey, NewKey
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import api_keys, owned


class ApiKeys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, tenant: str, key: NewKey, secret: str = "") -> IssuedKey:
        secret = secret or ("vwp_" if key.provider else "vwo_") + secrets.token_hex(32)
        insert = self._database.insert(api_keys).values(
            tenant=tenant,
            name=key.name,
            digest=_digest(secret),
            scopes=" ".join(sorted(set(key.scopes))),
            provider=key.provider,
            created_at=int(time.time()),
        )
        with self._database.write() as connection:
            row = connection.execute(insert.on_conflict_do_nothing().returning(api_keys)).first()
        if row is None:
            raise ProblemError(Code.EXISTS, f"there is already a key called {key.name}")
        return IssuedKey(**_document(row).model_dump(), secret=secret)

    def find(self, secret: str) -> ApiKey | None:
        query = select(api_keys).where(api_keys.c.digest == _digest(secret))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return None if row is None else _document(row)

    def all(self, tenant: str) -> list[ApiKey]:
        query = select(api_keys).where(owned(api_keys, tenant)).order_by(api_keys.c.name)
        with self._database.read() as connection:
            return [_document(row) for row in connection.execute(query)]

    def revoke(self, tenant: str, name: str) -> None:
        removal = api_keys.delete().where(owned(api_keys, tenant), api_keys.c.name == name)
        with self._database.write() as connection:
            if not connection.execute(removal).rowcount:
                raise ProblemError(Code.NOT_FOUND, f"there is no key called {name}")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _document(row: Row[Any]) -> ApiKey:
    return ApiKey.model_validate({**row._mapping, "scopes": row.scopes.split()})
