"""What a node must not forget: each phase's one answer, and whom it has pooled each period with."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from veilway_core.tasks import RoundTerms

_KEEP_SECONDS = 86_400
_TABLES = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS phases (
        round TEXT, phase TEXT, request BLOB, answer BLOB, state BLOB, at INTEGER,
        PRIMARY KEY (round, phase)
    );
    CREATE TABLE IF NOT EXISTS periods (first_day TEXT, last_day TEXT, zone TEXT, roster TEXT);
"""


class Answered(NamedTuple):
    request: bytes
    answer: bytes
    state: bytes
    """For the next phase, which erases it."""


class Journal:
    def __init__(self, connection: sqlite3.Connection, terms: RoundTerms) -> None:
        self._connection, self._terms = connection, terms
        self._roster = " ".join(sorted(key.hex() for _, key in terms.roster))

    def find(self, phase: str) -> Answered | None:
        query = "SELECT request, answer, state FROM phases WHERE round = ? AND phase = ?"
        row = self._connection.execute(query, (self._terms.round, phase)).fetchone()
        return Answered(*row) if row else None

    def add(self, phase: str, answered: Answered) -> None:
        execute, now = self._connection.execute, int(time.time())
        execute("UPDATE phases SET state = x'' WHERE round = ?", [self._terms.round])
        execute("DELETE FROM phases WHERE at < ?", [now - _KEEP_SECONDS])
        execute(
            "INSERT INTO phases VALUES (?, ?, ?, ?, ?, ?)",
            (self._terms.round, phase, *answered, now),
        )

    def had_other_roster(self) -> bool:
        """Two totals over the same trips, by different providers, would show their difference."""
        terms, query = (
            self._terms,
            "SELECT first_day, last_day, zone FROM periods WHERE roster != ?",
        )
        for first_day, last_day, zone in self._connection.execute(query, [self._roster]):
            slack = timedelta(days=0 if zone == terms.zone else 2)
            if (
                first_day <= str(terms.last_day + slack)
                and str(terms.first_day - slack) <= last_day
            ):
                return True
        return False

    def note_roster(self) -> None:
        row = (
            str(self._terms.first_day),
            str(self._terms.last_day),
            self._terms.zone,
            self._roster,
        )
        self._connection.execute("INSERT INTO periods VALUES (?, ?, ?, ?)", row)


@contextmanager
def open_journal(directory: Path, terms: RoundTerms) -> Iterator[Journal]:
    """One transaction, which other replicas wait for, and which is on disk when the block ends."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    (path := directory / "rounds.sqlite").touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=3_600)) as connection:
        connection.executescript(_TABLES)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield Journal(connection, terms)
