"""Connections, transactions and migrations, for either database."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

import structlog
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects.postgresql import Insert as PostgresqlInsert
from sqlalchemy.dialects.sqlite import Insert as SqliteInsert

from veilway_platform.problems import Code, ProblemError, SettingsError

_log = structlog.get_logger()

_MIGRATION_LOCK = 0x7665696C

_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",
    "target_session_attrs": "read-write",
    "application_name": "veilway",
}

# A claim that a crash could undo would let one-time material be used twice.
_DURABLE_POSTGRESQL = """
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_SQLITE_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")


class Database:
    """Transactions are written for read-committed isolation, which is all that either gives."""

    def __init__(self, engine: Engine, setup: list[str]) -> None:
        self.is_postgresql = engine.name == "postgresql"
        self._engine = self._reader = engine
        # Threads take turns here, since SQLite's own wait for its one writer sleeps in long steps.
        self._turn: AbstractContextManager[object] = nullcontext()
        if self.is_postgresql:
            self._reader = engine.execution_options(isolation_level="AUTOCOMMIT")
        else:
            self._turn = threading.Lock()

        @event.listens_for(engine, "connect")
        def prepare(connection: Any, _record: object) -> None:
            for statement in setup:
                connection.execute(statement)
            connection.commit()

    @classmethod
    def sqlite(cls, path: Path) -> Self:
        engine = create_engine(
            URL.create("sqlite", database=str(path.absolute())),
            connect_args={"isolation_level": "IMMEDIATE", "timeout": 30},
            hide_parameters=True,
            paramstyle="named",
        )
        return cls(engine, [f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS])

    @classmethod
    def postgresql(cls, address: str) -> Self:
        try:
            url = make_url(address)
        except (exc.ArgumentError, ValueError):
            raise SettingsError("VEILWAY_DATABASE_URL is not a URL") from None
        url = url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
        engine = create_engine(url, hide_parameters=True, pool_timeout=5, pool_use_lifo=True)
        return cls(engine, [_DURABLE_POSTGRESQL])

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with _outages(), self._reader.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, which is on disk when the block ends."""
        with _outages(), self._turn, self._engine.begin() as connection:
            yield connection

    def insert(self, table: Table) -> PostgresqlInsert | SqliteInsert:
        """An insert that takes `ON CONFLICT`."""
        return PostgresqlInsert(table) if self.is_postgresql else SqliteInsert(table)

    def migrate(self) -> None:
        """Applies pending migrations in one transaction. Processes that race take turns."""
        from alembic import command, config, util

        with self.write() as connection:
            lock = f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock if self.is_postgresql else "BEGIN IMMEDIATE")
            options = config.Config(attributes={"connection": connection})
            options.set_main_option("script_location", "veilway_platform.store:migrations")
            try:
                command.upgrade(options, "head")
            except util.CommandError as error:
                raise SettingsError(f"the database is from a newer release: {error}") from error

    def check(self) -> None:
        """Raises `unavailable` unless the database is up and has been migrated."""
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1 FROM epoch")

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except exc.ProgrammingError as error:
        if getattr(error.orig, "sqlstate", None) != "42P01":
            raise
        detail = "the database lacks its tables: run `veilway migrate`"
        raise ProblemError(Code.UNAVAILABLE, detail) from error
    except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
        # These are about the connection or the server, so their first line quotes no row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        _log.warning("database unavailable", cause=cause)
        raise ProblemError(Code.UNAVAILABLE, "the database is unavailable") from error
