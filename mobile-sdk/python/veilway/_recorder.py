"""Collecting a survey."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from veilway import _client
from veilway._errors import checked_arguments
from veilway._readings import Label, format_label, readings


@dataclass(frozen=True)
class Survey:
    """What a `Recorder` has collected."""

    table: str = field(repr=False)
    """CSV, for `veilway venue import`."""
    scans: int
    """How many scans the table has."""
    unplaced: int
    """How many were left out for not lying between two marks of one walk and floor."""
    repeated: int
    """How many were left out for being empty, or equal to the scan before."""


class Recorder:
    """Places a surveyor's scans between the places that they mark. It sends nothing.

    Each `at` is in seconds on any one clock, and is by default now. Threads may share a recorder.
    """

    def __init__(self) -> None:
        self._native = _client.Recorder()

    @checked_arguments()
    def add(self, scan: Mapping[str, float], at: float | None = None) -> None:
        """Records `scan`, which maps BSSIDs or beacon ids to dBm."""
        self._native.add(readings(scan), at)

    @checked_arguments()
    def mark(
        self,
        x: float,
        y: float,
        floor: Label = None,
        building: Label = None,
        at: float | None = None,
    ) -> None:
        """Records where the surveyor is. Walk straight, at an even pace, from mark to mark."""
        self._native.mark(x, y, format_label(floor), format_label(building), at)

    def end_walk(self) -> None:
        """Ends the walk, so that no scan is placed between its last mark and the next."""
        self._native.end_walk()

    def survey(self) -> Survey:
        """Everything so far. Recording can go on."""
        survey = self._native.survey()
        return Survey(survey.table, survey.scans, survey.unplaced, survey.repeated)
