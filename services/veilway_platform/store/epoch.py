"""The epoch: the span in which the ledger is known to have forgotten nothing.

A restored or promoted database may have lost claims. So the epoch's id is stored beside the
database's lineage, and a new id is drawn whenever the two disagree. That voids every entry.
"""

import secrets
from functools import lru_cache
from typing import NamedTuple

import structlog
from sqlalchemy import Connection, text

from veilway_platform.keys import Key
from veilway_platform.store.database import Database
from veilway_platform.store.statement import Statement

_log = structlog.get_logger()

# The timeline comes from the WAL file's name. The control file's lags a promotion by a checkpoint.
# The table's file changes when it is truncated, as it is for a data-only restore.
_POSTGRESQL_LINEAGE = """concat_ws(
    '/',
    (SELECT system_identifier FROM pg_control_system()),
    left(pg_walfile_name(pg_current_wal_lsn()), 8),
    CAST(CAST('claims' AS regclass) AS oid),
    pg_relation_filenode('claims')
)"""

_REDRAW = text("UPDATE epoch SET id = :new, lineage = :lineage WHERE id = :old")
_ROTATE = text("UPDATE epoch SET id = :new")


class Epoch(NamedTuple):
    key: Key
    tag: bytes
    """Stored with each entry. It changes with the master key, as well as with the epoch's id."""


class Epochs:
    def __init__(self, database: Database, master: Key) -> None:
        self._database = database
        self._master = master
        lineage = _POSTGRESQL_LINEAGE if database.is_postgresql else "'sqlite'"
        self._read = Statement(f"SELECT id, lineage, {lineage} FROM epoch")

    def current(self, connection: Connection) -> Epoch:
        """Call this in the transaction that makes the claim, so that both see one server."""
        while True:
            epoch_id, stored, actual = self._read.run(connection, {}).one()
            if stored == actual:
                return _derive(self._master, epoch_id)
            change = {"new": secrets.token_bytes(16), "lineage": actual, "old": epoch_id}
            if connection.execute(_REDRAW, change).rowcount and stored:
                _log.warning("the database was restored or promoted: starting a new epoch")

    def rotate(self) -> None:
        """For restores that leave no trace: a disk snapshot, or any copy of SQLite."""
        with self._database.write() as connection:
            connection.execute(_ROTATE, {"new": secrets.token_bytes(16)})


@lru_cache(maxsize=4)
def _derive(master: Key, epoch_id: bytes) -> Epoch:
    key = Key(master.derive("epoch", epoch_id))
    return Epoch(key, key.derive("tag")[:16])
