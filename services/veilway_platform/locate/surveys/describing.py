"""Says what a survey's table was taken to hold."""

from collections.abc import Sequence

from veilway_files.table import Table

from veilway_platform.locate.surveys.scans import Scans


def describe(scans: Scans, table: Table, roles: dict[str, int], notes: Sequence[str] = ()) -> None:
    """Call this once the table has been read. `notes` are its reader's own."""
    scans.notes += table.report(roles, notes)
    scans.dropped_rows.update(table.dropped_counts())
    if table.has_header:
        scans.axes += [table.names[roles[axis]] for axis in "xy" if axis in roles]
