"""What each provider's node last published."""

import time

from sqlalchemy import ColumnElement, select

from veilway_platform.problems import Code, ProblemError
from veilway_platform.quote.documents import Profile, Provider
from veilway_platform.store.database import Database
from veilway_platform.store.schema import api_keys, owned, providers


class Providers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, tenant: str, name: str, profile: Profile) -> None:
        values = {
            **profile.model_dump(exclude={"catalogue"}),
            "catalogue": profile.catalogue.model_dump_json().encode(),
            "published_at": int(time.time()),
        }
        insert = self._database.insert(providers).values(tenant=tenant, name=name, **values)
        with self._database.write() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=["tenant", "name"], set_=values)
            )

    def all(self, tenant: str) -> list[Provider]:
        return self._find(owned(providers, tenant))

    def named(self, tenant: str, names: list[str]) -> list[Provider]:
        """In the order given. Each name must be well formed."""
        found = {one.name: one for one in self._find(_named(tenant, *names))}
        if missing := [name for name in names if name not in found]:
            raise _missing(missing[0])
        return [found[name] for name in names]

    def catalogue(self, tenant: str, name: str) -> bytes:
        """As JSON."""
        with self._database.read() as connection:
            found: bytes | None = connection.scalar(
                select(providers.c.catalogue).where(_named(tenant, name))
            )
        if found is None:
            raise _missing(name)
        return found

    def delete(self, tenant: str, name: str) -> None:
        """Revokes its tokens too, or its node would publish again."""
        tokens = api_keys.delete().where(owned(api_keys, tenant), api_keys.c.provider == name)
        with self._database.write() as connection:
            removals = (tokens, providers.delete().where(_named(tenant, name)))
            if not sum(connection.execute(removal).rowcount for removal in removals):
                raise _missing(name)

    def _find(self, condition: ColumnElement[bool]) -> list[Provider]:
        query = select(*providers.c[tuple(Provider.model_fields)]).where(condition)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(providers.c.name)).mappings()
            return [Provider.model_validate(row) for row in rows]


def _named(tenant: str, *names: str) -> ColumnElement[bool]:
    return owned(providers, tenant) & providers.c.name.in_(names)


def _missing(name: str) -> ProblemError:
    return ProblemError(Code.NOT_FOUND, f"no provider called {name} has connected")
