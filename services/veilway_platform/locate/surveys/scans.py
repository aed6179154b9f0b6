"""Scans as they were read from a file."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.locate.surveys.cells import Place

MAX_SCANS = 500_000
MAX_READINGS = 10_000_000
MAX_NAMES = 100_000

Readings = dict[int, float]
"""The dBm of each access point that was heard, by its position in `names`."""


@dataclass
class Scans:
    path: Path | str
    """Or words, for scans that are not of one file."""
    names: list[str]
    readings: list[Readings] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    """One per scan, or none at all."""
    walks: list[str] = field(default_factory=list)
    """The name of the walk that each scan was taken on, or none at all."""
    ignored: list[str] = field(default_factory=list)
    """The columns that held neither a place nor signals."""
    notes: list[str] = field(default_factory=list)
    dropped_rows: Counter[str] = field(default_factory=Counter)
    """By reason."""
    axes: list[str] = field(default_factory=list)
    """The names of the columns of x and y, which may state a unit."""
    widths: range | None = None
    """With no header: how many columns there could be, as blank ones at the end may not count."""
    identifiers: dict[str, str] = field(default_factory=dict)
    """What `--access-points` made of the file's own names."""
    kept_origin: Place | None = None
    """The origin from before a floor was replaced, so that the other floors' grids stay put."""
    _total: int = 0

    @property
    def origin(self) -> Place:
        """Where grids start."""
        return self.kept_origin or min(self.places, key=lambda place: place[:2])

    def count(self, readings: int) -> None:
        """Call this as the file is read, so that one over a limit is refused early."""
        self._total += readings
        for what, count, limit in (
            ("scans", len(self.readings), MAX_SCANS),
            ("readings", self._total, MAX_READINGS),
            ("access points", len(self.names), MAX_NAMES),
        ):
            if count > limit:
                raise InputError(f"{self.path} is over the limit of {limit:,} {what}")

    def add_notes(self, other: "Scans") -> None:
        """Takes over what is known of how `other` was read."""
        self.ignored = list(dict.fromkeys(self.ignored + other.ignored))
        self.notes += other.notes
        self.dropped_rows += other.dropped_rows
        self.axes += other.axes

    def remarks(self) -> list[str]:
        """How the files were read."""
        ignored = [f"Ignored these columns: {some(self.ignored, 12)}."] if self.ignored else []
        return self.notes + ignored

    def scan(self, index: int) -> dict[str, float]:
        """One scan, as an app would pass it to the SDK."""
        return {self.names[column]: dbm for column, dbm in self.readings[index].items()}
