"""Each device's one open ticket for a venue."""

from sqlalchemy import Connection, text

from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.ledger import Entry

_OPEN = text("""
    INSERT INTO tickets (device, venue, entry) VALUES (:device, :venue, :entry)
    ON CONFLICT (device, venue) DO UPDATE SET entry = excluded.entry
""")
_PASS_ON = text("UPDATE tickets SET entry = :following WHERE entry = :spent")


def open_ticket(connection: Connection, ticket: Entry, venue: str) -> None:
    """This voids the one that was open."""
    connection.execute(_OPEN, {"device": ticket.device.id, "venue": venue, "entry": ticket.id})


def spend(connection: Connection, spent: Entry, following: Entry) -> None:
    if not connection.execute(_PASS_ON, {"spent": spent.id, "following": following.id}).rowcount:
        raise ProblemError(Code.VOID_ENTRY, "a newer ticket has replaced this one")
