"""Tables with a row per scan and a column per access point."""

from collections import Counter

from veilway_files import InputError, numbers
from veilway_files.table import Row, Table, plain
from veilway_files.wording import some

from veilway_platform.locate.surveys.cells import Places, Signals, is_blank
from veilway_platform.locate.surveys.columns import ReadOptions, has_roles, is_access_point, walk_of
from veilway_platform.locate.surveys.describing import describe
from veilway_platform.locate.surveys.scans import Scans

_PLAUSIBLE_DBM = (-200, -15)
_ADVICE = " (to skip the column, give --ignore-column)"


def read_wide(table: Table, roles: dict[str, int], options: ReadOptions, rows: int | None) -> Scans:
    """`rows` is the number of scans that a file of coordinates expects."""
    columns = _signal_columns(table, roles, options)
    prefix = "" if table.has_header else "AP"
    scans = Scans(table.path, [prefix + table.names[column] for column in columns])
    used = {*columns, *roles.values()}
    scans.ignored = [name for index, name in enumerate(table.names) if name and index not in used]

    places = Places(table, roles) if "x" in roles else None
    not_heard, notes = options.not_heard, [_taken(table, columns)]
    if _zero_is_silence(table, columns):
        not_heard += (0,)
        notes.append("Read 0 as 'not heard', since the table is full of it.")
    signals, numbered = Signals(table, not_heard), list(enumerate(columns))
    silent, advice = signals.silent, _ADVICE if table.has_header else ""
    blanks: dict[int, Row] = {}
    open_ended = len(columns)
    for row in table.rows(blanks=rows is not None):
        cells = row.cells
        unsure = [pair for pair in numbered if cells[pair[1]] not in silent]
        read = ((index, signals.read(row, column, advice)) for index, column in unsure)
        heard = {index: dbm for index, dbm in read if dbm is not None}
        if row.is_blank:
            blanks[len(scans.readings)] = Row(row.number, [])
        scans.readings.append(heard)
        scans.count(len(heard))
        if places:
            scans.places.append(places.read(row))
            scans.walks += walk_of(row, roles)
        open_ended = next(
            (back for back in range(open_ended) if cells[-1 - back].strip()), open_ended
        )

    # A row of blanks is a scan that heard nothing only if the coordinates have a row for it.
    if len(scans.readings) != rows:
        scans.readings = [
            heard for index, heard in enumerate(scans.readings) if index not in blanks
        ]
        for row in blanks.values():
            table.drop(row, "empty")
    if not table.has_header:
        scans.widths = range(len(columns) - open_ended, len(columns) + 1)
    if zeros := _weaken_zeros(scans):
        notes.append(f"Took {zeros:,} zeros as the strongest signal: --not-heard 0 changes that.")
    describe(scans, table, roles, notes + signals.notes())
    return scans


def _taken(table: Table, columns: list[int]) -> str:
    names = [table.names[column] for column in columns] if table.has_header else []
    unusual = [name for name in names if not is_access_point(name)]
    by_values = f", and these by their values alone: {some(unusual)}" if unusual else ""
    return f"Took each row as a scan, and {len(columns):,} columns as access points{by_values}."


def _zero_is_silence(table: Table, columns: list[int]) -> bool:
    """A real 0 dBm is rare. A table that is full of zeros uses them for "not heard"."""
    rows = [row.cells for row in table.head if len(row.cells) > columns[-1]][:20]
    cells = Counter(cells[column] for cells in rows for column in columns)
    zeros = sum(count for cell, count in cells.items() if 0 in numbers.readings(cell).values())
    return 10 * zeros > cells.total()


def _weaken_zeros(scans: Scans) -> int:
    """Returns how many there were."""
    count = 0
    for heard in scans.readings:
        for index in [index for index, dbm in heard.items() if dbm == 0]:
            heard[index] = -1.0  # It encodes the same, and the SDK takes 0 for "not measured".
            count += 1
    return count


def _signal_columns(table: Table, roles: dict[str, int], options: ReadOptions) -> list[int]:
    skipped = {plain(name) for name in options.ignored}
    free = [
        index
        for index, name in enumerate(table.names)
        if name and index not in roles.values() and plain(name) not in skipped
    ]
    named = {index for index in free if not table.has_header or is_access_point(table.names[index])}
    # Where other columns have access points' names, one with another name needs some evidence.
    least = 1 if named else 0
    columns = [index for index in free if index in named or _evidence(table, index) >= least]
    if not columns:
        raise InputError(
            f"{table.path} has no column of signal strengths in dBm; if it has a row per "
            "access point heard, give --id-column and --signal-column"
        )
    if len(columns) == 1 and has_roles([only := table.names[columns[0]]], options, "signal"):
        raise InputError(
            f"{table.path} has signals in {only[:40]}, and no column that says whose they are: "
            "name it with --id-column"
        )
    return columns


def _evidence(table: Table, column: int) -> int:
    """The cells at the top that look like signals, less those that do not."""
    balance = 0
    for row in table.head:
        if column < len(row.cells) and not is_blank(row.cells[column]):
            value = min(numbers.readings(row.cells[column]).values(), key=abs, default=1)
            if value != 0:
                low, high = _PLAUSIBLE_DBM
                balance += 1 if value == 100 or low <= value <= high else -1
    return balance
