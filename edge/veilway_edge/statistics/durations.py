"""A log's durations: their unit, and whether they agree with the trips' own ends."""

import math
import re
from datetime import datetime
from typing import NamedTuple

from veilway_files import InputError
from veilway_files.table import Row, Table

from veilway_edge.statistics.columns import BLANKS

# In order of preference, where the ends cannot tell them apart.
_SECONDS = {"seconds": 1, "minutes": 60, "milliseconds": 0.001, "hours": 3_600}
_SPELLINGS = {
    "milliseconds": r"ms|msecs?|millis\w*",
    "minutes": r"min\w*",
    "seconds": r"s|se[ck]\w*",
    "hours": r"h|hrs?|hours?",
}
_CLOCK = re.compile(r"(?:(\d{1,4}) days?,? )?(\d{1,5}):(\d\d):(\d\d)(?:\.\d+)?")
_WORDS = re.compile(
    r"(?=\d)(?:(\d{1,4}) ?d[a-z]* ?)?(?:(\d{1,5}) ?h[a-z]*\.? ?)?"
    r"(?:(\d{1,6}) ?m(?:in[a-z]*)?\.? ?)?(?:(\d{1,8}) ?s[a-z]*\.?)?"
)
# What publishers round times to, in seconds.
_STEPS = (3_600, 1_800, 900, 300, 60, 1)
# Beyond rounding, a duration may leave out pauses, or the time that the lock takes.
_SLACK_SHARE, _SLACK_SECONDS = 0.25, 60
# Over so many steps of trip time in all, the rounding of the ends evens out.
_TELLING_STEPS = 10
# Sums that differ by no more than this share did not meet by rounding.
_EXACT = 0.01


class Duration(NamedTuple):
    amount: float
    has_unit: bool
    """Whether the cell gave one, as 0:10:00 does. The amount is then in seconds."""

    def seconds(self, unit: str) -> float:
        return self.amount if self.has_unit else self.amount * _SECONDS[unit]


class Sample(NamedTuple):
    """A trip that has both a duration and an end."""

    row: Row
    duration: Duration
    end: datetime
    elapsed: float


class Durations:
    def __init__(self, table: Table, column: int, setting: str | None) -> None:
        self._table, self._column, self._setting = table, column, setting
        self.named_unit = _unit_in(table.names[column])
        self.unit = setting or self.named_unit or "seconds"
        self.agreeing = self.compared = 0
        self.has_bare_numbers = False

    def read(self, row: Row) -> Duration | None:
        text = row.cells[self._column].strip().lower()
        if text.isascii() and text.isdigit():
            self.has_bare_numbers = True
            return Duration(int(text[:20]), False)
        if text in BLANKS:
            return None
        unsigned = text.removeprefix("-")
        if match := _CLOCK.fullmatch(unsigned) or _WORDS.fullmatch(unsigned):
            parts = zip(match.groups("0"), (86_400, 3_600, 60, 1), strict=True)
            seconds = sum(int(part) * scale for part, scale in parts)
            return Duration(seconds if text == unsigned else -seconds, True)
        try:  # The table would read 2.5m as metres, and drop the letter.
            number = None if text[-1].isalpha() else self._table.number(row, self._column)
        except InputError:  # Its own refusal names an option, which a node does not have.
            raise self._table.fault(
                row, self._column, "can be read two ways: set `decimal_mark`"
            ) from None
        if number is None:
            raise self._table.fault(
                row, self._column, "is not a duration: check `columns.duration`"
            )
        self.has_bare_numbers = True
        return Duration(number, False)

    def settle(self, samples: list[Sample]) -> None:
        """Finds the unit from the first trips or, if it is stated, holds it against them."""
        if not samples:
            return
        fitting = _fitting_units(samples)
        if fitting and not (self._setting or self.named_unit):
            self.unit = fitting[0]
        if self.unit not in fitting:
            raise self._disagreement(samples, fitting)
        self._count(samples)

    def confirm(self, samples: list[Sample]) -> None:
        """Later trips may be in another unit, where exports have been joined."""
        if samples and (fitting := _fitting_units(samples)) and self.unit not in fitting:
            raise self._disagreement(samples, fitting)
        self._count(samples)

    def _count(self, samples: list[Sample]) -> None:
        self.compared += len(samples)
        self.agreeing += len(_agreeing(samples, self.unit))

    def _disagreement(self, samples: list[Sample], fitting: list[str]) -> InputError:
        agreeing = {one.row.number for one in _agreeing(samples, self.unit)}
        example = next((one for one in samples if one.row.number not in agreeing), samples[0])
        unit = "" if example.duration.has_unit else f" in {self.unit}"
        if self.compared:
            advice = 'the unit changes within the log, so split it, or set `columns.duration = ""`'
        elif fitting:
            advice = (
                f'set `duration_unit = "{fitting[0]}"`, or '
                'if the ends are wrong, `columns.end = ""`'
            )
        else:
            advice = (
                'set `columns.duration = ""` to go by the ends, or `columns.end = ""` and '
                "`duration_unit` to go by the durations"
            )
        return self._table.fault(
            example.row,
            self._column,
            f"as a duration{unit} disagrees with the {example.elapsed:,.0f} s from the trip's "
            f"start to its end, as most do: {advice}",
        )


def _unit_in(name: str) -> str | None:
    words = re.findall(r"[a-z]+", re.sub("duration|length|time|trip", " ", name.lower()))
    for unit, pattern in _SPELLINGS.items():
        if any(re.fullmatch(f"(in)?({pattern})", word) for word in words):
            return unit
    return None


def _fitting_units(samples: list[Sample]) -> list[str]:
    """Those in which most durations agree with their ends, the best first."""
    agreeing = {unit: _agreeing(samples, unit) for unit in _SECONDS}
    units = [unit for unit in _SECONDS if 2 * len(agreeing[unit]) >= len(samples)]
    # Coarse ends allow each trip several units, but their sum shows which it is.
    usual = {one.row.number: one for unit in units for one in agreeing[unit]}.values()
    elapsed = sum(one.elapsed for one in usual)
    if not elapsed:
        return units

    def misfit(unit: str) -> float:
        return abs(math.log(sum(one.duration.seconds(unit) for one in usual) / elapsed))

    units.sort(key=misfit)
    if elapsed < _TELLING_STEPS * _step(samples) and misfit(units[0]) > _EXACT:
        return units
    return [unit for unit in units if misfit(unit) == misfit(units[0])]


def _agreeing(samples: list[Sample], unit: str) -> list[Sample]:
    rounding = _step(samples) + max(_SLACK_SECONDS, _SECONDS[unit] / 10)
    return [
        one
        for one in samples
        if abs(one.duration.seconds(unit) - one.elapsed) <= rounding + _SLACK_SHARE * one.elapsed
    ]


def _step(samples: list[Sample]) -> int:
    """The most that the ends can have been rounded to."""
    common = math.gcd(*(60 * one.end.minute + one.end.second for one in samples))
    return next(step for step in _STEPS if common % step == 0)
