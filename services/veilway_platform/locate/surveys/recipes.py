"""The options that a venue remembers from its last import. One that is given wins."""

import shlex
from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ValidationError
from veilway_files import InputError

from veilway_platform.locate.documents import KeptSurvey, Units
from veilway_platform.locate.surveys.columns import ReadOptions, Remembered
from veilway_platform.locate.surveys.importing import Grid, MapOptions
from veilway_platform.locate.surveys.scans import Scans


class Recipe(BaseModel):
    """As it is kept in `KeptSurvey.options`. The defaults are a new venue's."""

    neighbours: int | None = None
    max_access_points: int | None = None
    grid: Grid = "auto"
    chosen_grid: float | None = None
    units: Units | None = None
    columns: dict[str, str] = {}
    ignored: tuple[str, ...] = ()
    not_heard: tuple[float, ...] = ()
    decimal_mark: str | None = None
    identifiers: dict[str, str] = {}
    whole_beacon_ids: bool = True
    merge_bssids: bool = True

    @classmethod
    def of_release_1(cls) -> Self:
        """For a venue that remembers nothing, so that the same import gives it the same map."""
        return cls(grid="none", whole_beacon_ids=False, merge_bssids=False)

    def map_options(self, given: MapOptions) -> MapOptions:
        return replace(
            given,
            neighbours=given.neighbours or self.neighbours,
            max_access_points=given.max_access_points or self.max_access_points,
            grid=given.grid or self.grid,
            units=given.units or self.units,
        )

    def read_options(self, given: ReadOptions) -> ReadOptions:
        claimed = {name.casefold() for name in (*given.columns.values(), *given.ignored)}
        columns = {
            role: name
            for role, name in self.columns.items()
            if role not in given.columns and name.casefold() not in claimed
        }
        identifiers = {} if given.access_points else self.identifiers
        return replace(
            given,
            ignored=(*given.ignored, *(n for n in self.ignored if n.casefold() not in claimed)),
            not_heard=tuple(dict.fromkeys((*given.not_heard, *self.not_heard))),
            whole_beacon_ids=self.whole_beacon_ids,
            merge_bssids=self.merge_bssids,
            remembered=Remembered(columns, self.decimal_mark, identifiers),
        )

    def updated(self, map_options: MapOptions, read_options: ReadOptions, survey: Scans) -> Self:
        """After `survey` was read, with these options given."""
        shaping, reading = self.map_options(map_options), self.read_options(read_options)
        changes = {
            "neighbours": shaping.neighbours,
            "max_access_points": shaping.max_access_points,
            "grid": shaping.grid,
            "units": shaping.units,
            "columns": reading.remembered.columns | reading.columns,
            "ignored": reading.ignored,
            "not_heard": reading.not_heard,
            "decimal_mark": reading.decimal_mark or self.decimal_mark,
            "identifiers": self.identifiers | survey.identifiers,
        }
        return self.model_copy(update=changes)

    def _map_arguments(self, given: MapOptions) -> list[str]:
        """The remembered options of a map that are not `given`, as the command line has them."""
        values = {
            "--neighbours": None if given.neighbours else self.neighbours,
            "--max-access-points": None if given.max_access_points else self.max_access_points,
            "--grid": None if given.grid or self.grid == "auto" else self.grid,
            "--units": None if given.units else self.units,
        }
        return [word for flag, value in values.items() if value for word in (flag, _word(value))]

    def _read_arguments(self, given: ReadOptions) -> list[str]:
        """The same for reading, but for the table of `--access-points`."""
        merged = self.read_options(given)
        pairs: list[tuple[str, object]] = [
            *((f"--{role}-column", name) for role, name in merged.remembered.columns.items()),
            *(("--ignore-column", name) for name in merged.ignored if name not in given.ignored),
            *(("--not-heard", dbm) for dbm in self.not_heard if dbm not in given.not_heard),
        ]
        if self.decimal_mark and not given.decimal_mark:
            pairs.append(("--decimal-mark", self.decimal_mark))
        return [word for flag, value in pairs for word in (flag, _word(value))]

    def in_words(self, read_options: ReadOptions, map_options: MapOptions | None) -> str:
        """A line on what is remembered and not given, or empty text."""
        words = self._map_arguments(map_options) if map_options else []
        words += self._read_arguments(read_options)
        if self.identifiers and not read_options.access_points:
            words.append("--access-points")
        start = "Using these from the last import, unless --forget"
        return f"{start}: {shlex.join(words)}" if words else ""


def recipe_of(kept: KeptSurvey | None) -> Recipe:
    try:
        return Recipe.model_validate(kept.options) if kept else Recipe.of_release_1()
    except ValidationError:
        raise InputError("the venue's options cannot be read: import with --forget") from None


def _word(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
