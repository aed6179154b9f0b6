"""Operators, and the issuers that vouch for their devices."""

import time
from typing import Any

from sqlalchemy import Row, exc, select

from veilway_platform.documents import Issuer, Tenant
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import tenants


class Tenants:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str) -> Tenant:
        insert = self._database.insert(tenants).values(name=name, created_at=int(time.time()))
        with self._database.write() as connection:
            row = connection.execute(insert.on_conflict_do_nothing().returning(tenants)).first()
        if row is None:
            raise ProblemError(Code.EXISTS, f"there is already a tenant called {name}")
        return _document(row)

    def get(self, name: str) -> Tenant:
        with self._database.read() as connection:
            row = connection.execute(select(tenants).where(tenants.c.name == name)).first()
        if row is None:
            raise _missing(name)
        return _document(row)

    def all(self) -> list[Tenant]:
        with self._database.read() as connection:
            rows = connection.execute(select(tenants).order_by(tenants.c.name))
            return [_document(row) for row in rows]

    def set_issuer(self, name: str, issuer: Issuer | None) -> Tenant:
        values = issuer.model_dump() if issuer else dict.fromkeys(Issuer.model_fields)
        update = tenants.update().where(tenants.c.name == name).values(values).returning(tenants)
        try:
            with self._database.write() as connection:
                row = connection.execute(update).first()
        except exc.IntegrityError as error:
            raise ProblemError(
                Code.EXISTS, "another tenant has this issuer and audience"
            ) from error
        if row is None:
            raise _missing(name)
        return _document(row)

    def delete(self, name: str) -> None:
        with self._database.write() as connection:
            if not connection.execute(tenants.delete().where(tenants.c.name == name)).rowcount:
                raise _missing(name)


def _missing(name: str) -> ProblemError:
    return ProblemError(Code.NOT_FOUND, f"there is no tenant called {name}")


def _document(row: Row[Any]) -> Tenant:
    issuer = Issuer.model_validate(row, from_attributes=True) if row.issuer else None
    return Tenant(name=row.name, created_at=row.created_at, oidc=issuer)
