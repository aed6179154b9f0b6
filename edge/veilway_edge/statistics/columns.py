"""Which column of a trip log is which: as the settings say, or by its name and its first cells."""

import re
from collections.abc import Callable

import msgspec
from veilway_files import InputError, times
from veilway_files.table import Table, plain
from veilway_files.wording import some

from veilway_edge.config import Columns

_TIME = r"(at|time|date|datetime|timestamp)?"
_TAIL = r"(local|utc|gmt|ms)?"
_UNIT = r"(in)?(s|sec|secs|seconds|ms|milliseconds|min|mins|minutes|h|hours)?"
_LATITUDE, _LONGITUDE = r"lat(itude)?", r"(lng|lon|long|longitude)"
# Each role's names, the likeliest first.
_NAMES = {
    "start": [
        rf"(trip|rental)?start(ed)?{_TIME}(local)?|departure|checkouttime|unlockdate",
        rf"((trip|rental)?start(ed)?|([lt]pep)?pickup|departure){_TIME}{_TAIL}",
    ],
    "end": [
        rf"(trip|rental)?(end|stop)(ed)?{_TIME}(local)?|return(time)?",
        rf"((trip|rental)?(end|stop)(ed)?|([lt]pep)?dropoff|arrival){_TIME}{_TAIL}",
    ],
    "duration": [
        rf"(total|trip|ride)?duration{_UNIT}|tripseconds",
        rf"(total|trip|ride)?length{_UNIT}",
    ],
    "latitude": [
        rf"(start|from|origin)(station)?{_LATITUDE}",
        rf"(start|pickup)(centroid)?{_LATITUDE}",
        _LATITUDE,
    ],
    "longitude": [
        rf"(start|from|origin)(station)?{_LONGITUDE}",
        rf"(start|pickup)(centroid)?{_LONGITUDE}",
        _LONGITUDE,
    ],
}
_DISTANCE = re.compile(r"length.*[(\[](in )?(k?m|mi|miles?|ft|feet|(kilo)?met(er|re)s?)\b")
_SAMPLE = 20

BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"})
"""What exports write for a missing value, in lower case."""


def find_columns(table: Table, settings: Columns) -> dict[str, int]:
    """Each role that has a column. The roles are the fields of `Columns`."""
    named = {
        role: name for role, name in msgspec.structs.asdict(settings).items() if name is not None
    }

    def has(role: str, names: list[str]) -> bool:
        return bool(_called(named[role], names) if role in named else _candidates(role, names))

    if not table.find_header(
        lambda names: has("start", names) and (has("end", names) or has("duration", names))
    ):
        raise _no_header(table, named)
    found = {role: _named(table, role, name) for role, name in named.items() if name}
    for role in _NAMES:
        if role not in named:
            free = [at for at in _candidates(role, table.names) if at not in found.values()]
            if (column := _choose(table, role, free)) is not None:
                found[role] = column
    for role in ("start", "end"):
        is_open = role in found and f"{role}_date" not in named
        if is_open and _holds(table, found[role], times.is_clock):
            date = next(iter(_dates(table, role)), found.get("start_date"))
            found |= {} if date is None else {f"{role}_date": date}
    is_end_spare = found.keys() >= {"duration", "end"} and not named.keys() & {"end", "end_date"}
    if is_end_spare and _holds(table, found["end"], _has_no_time):
        del found["end"]
    if "start" not in found or not found.keys() & {"end", "duration"}:
        raise _no_header(table, named)
    return found


def _candidates(role: str, names: list[str]) -> list[int]:
    columns = [at for at, name in enumerate(names) if not _DISTANCE.search(name.lower())]
    if role == "duration":  # Where it is given twice, the second is the plain number.
        columns.reverse()
    return [
        at for pattern in _NAMES[role] for at in columns if re.fullmatch(pattern, plain(names[at]))
    ]


def _choose(table: Table, role: str, candidates: list[int]) -> int | None:
    """A name can mislead: `Departure` may be a station, and `Start Date` may lack the time."""
    if role not in ("start", "end"):
        return next(iter(candidates), None)
    moments = [at for at in candidates if _holds(table, at, times.is_moment)]
    clocks = [at for at in candidates if _holds(table, at, times.is_clock)]
    timed = [at for at in moments if not _holds(table, at, times.is_date)]
    # With nothing that fits, the likeliest is taken, so that the refusal can quote its cell.
    return next(iter(timed or clocks or moments or candidates), None)


def _dates(table: Table, role: str) -> list[int]:
    columns = _candidates(role, table.names)
    if role == "start":
        columns += [
            at for at, name in enumerate(table.names) if re.fullmatch("(trip)?date", plain(name))
        ]
    return [at for at in columns if _holds(table, at, times.is_date)]


def _holds(table: Table, column: int, fits: Callable[[str], bool]) -> bool:
    """Whether most of the column's first values fit."""
    cells = [row.cells[column] for row in table.head if column < len(row.cells)]
    values = [cell for cell in cells if cell.strip().lower() not in BLANKS][:_SAMPLE]
    return 2 * sum(map(fits, values)) > len(values)


def _has_no_time(cell: str) -> bool:
    return not (times.is_moment(cell) or times.is_clock(cell))


def _called(name: str, names: list[str]) -> list[int]:
    def folded(text: str) -> list[str]:
        return text.casefold().split()

    return [at for at, one in enumerate(names) if one and folded(one) == folded(name)]


def _named(table: Table, role: str, name: str) -> int:
    if len(columns := _called(name, table.names)) != 1:
        raise InputError(
            f"{table.path} has {len(columns) or 'no'} columns called {name!r}, which "
            f"`columns.{role}` names. It has {some(table.names, 30)}"
        )
    return columns[0]


def _no_header(table: Table, named: dict[str, str]) -> InputError:
    widest = table.names or max((row.cells for row in table.head), key=len)
    wanted = [f"`columns.{role}` is {name!r}" for role, name in named.items()]
    return InputError(
        f"{table.path} needs a column such as started_at or Start Time, and a duration or an end: "
        f"name them in `columns.start`, and `columns.duration` or `columns.end`. "
        f"It has {some(widest, 30)}" + (f", and {some(wanted, 7)}" if wanted else "")
    )
