"""The JSON of rounds and their results."""

import math
from datetime import date, datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field, model_validator
from veilway_core import tasks

from veilway_platform.documents import Input, Name

_METRES_PER_DEGREE = 111_195

_Latitude = Annotated[float, Field(ge=-90, le=90)]
_Longitude = Annotated[float, Field(ge=-180, le=180)]


def _is_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("must name a time zone, such as America/New_York") from None
    return name


class Box(Input):
    south: _Latitude
    west: _Longitude
    north: _Latitude
    east: _Longitude


class Grid(Box):
    cell_metres: float = Field(500, ge=10, le=1e6, description="Shrunk a little, to fill the box")

    def compile(self) -> tasks.Grid:
        height, width = self.north - self.south, self.east - self.west
        width *= math.cos(math.radians((self.north + self.south) / 2))
        rows, columns = (
            max(1, math.ceil(side * _METRES_PER_DEGREE / self.cell_metres))
            for side in (height, width)
        )
        return tasks.Grid(self.south, self.west, self.north, self.east, rows, columns)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not (self.south < self.north and self.west < self.east):
            raise ValueError("south must be under north, and west under east")
        grid = self.compile()
        if grid.rows * grid.columns > tasks.MAX_CELLS:
            raise ValueError(f"a grid may have {tasks.MAX_CELLS} cells: make them larger")
        return self


class NewRound(Input):
    providers: list[Name] = Field(max_length=tasks.MAX_PROVIDERS)
    first_day: date
    last_day: date = Field(
        description="Included. A trip belongs to the day and hour that it starts in."
    )
    zone: Annotated[str, Field(max_length=64), AfterValidator(_is_zone)]
    grid: Grid | None = None
    min_trips: int = Field(5, ge=2, le=10**6, description="A cell with fewer is left out")
    patience: int = Field(
        300, ge=1, le=3_600, description="A provider's seconds for each of five phases"
    )

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        self.providers = sorted(set(self.providers))
        if len(self.providers) < tasks.MIN_PROVIDERS:
            raise ValueError(
                "a round takes three providers or more: with two, each would learn the other's"
            )
        if self.first_day > self.last_day:
            raise ValueError("first_day is after last_day")
        return self


class Cell(Box):
    trips: int
    seconds: int


class Result(BaseModel):
    trips: int
    seconds: int
    trips_by_hour: list[int]
    seconds_by_hour: list[int]
    cells: list[Cell] = Field(description="By where trips start")
    suppressed_cells: int = Field(description="Those with some trips, but too few to show")


class Round(BaseModel):
    id: str
    opened_at: datetime
    terms: NewRound
    state: Literal["running", "done", "failed"]
    failure: str | None
    result: Result | None
