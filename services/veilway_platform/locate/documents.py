"""The JSON of venues and their maps."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator
from veilway_core import locate

from veilway_platform.documents import TEXT_PATTERN, Input
from veilway_platform.settings import QuotaLimit

MAX_MAP_BYTES = 20_000_000
MAX_IDENTIFIER_LENGTH = 128
MAX_LABEL_LENGTH = 64
MAX_COORDINATE = 1e12

Units = Literal["metres", "degrees"]
_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Label = Annotated[str, Field(pattern=TEXT_PATTERN, max_length=MAX_LABEL_LENGTH)]
_Identifier = Annotated[str, Field(pattern=TEXT_PATTERN, max_length=MAX_IDENTIFIER_LENGTH)]


class ReferencePoint(Input):
    """A surveyed place, and the non-zero values of its fingerprint."""

    x: _Coordinate
    y: _Coordinate
    floor: _Label | None = None
    building: _Label | None = None
    columns: list[Annotated[int, Field(ge=0, lt=locate.MAX_ACCESS_POINTS)]] = Field(
        description="Positions in `access_points`, rising", fail_fast=True
    )
    values: list[Annotated[int, Field(ge=1, le=15)]] = Field(
        description="One per column; their squares add up to at most 2047", fail_fast=True
    )

    @model_validator(mode="after")
    def _pairs_up(self) -> Self:
        if len(self.columns) != len(self.values):
            raise ValueError("there must be one value per column")
        return self


class RadioMap(Input):
    access_points: list[_Identifier] = Field(max_length=locate.MAX_ACCESS_POINTS, fail_fast=True)
    reference_points: list[ReferencePoint] = Field(
        max_length=locate.MAX_REFERENCE_POINTS, fail_fast=True
    )
    neighbours: int = Field(3, ge=1, le=locate.MAX_NEIGHBOURS)
    units: Units = "metres"

    def compile(self, version: bytes = bytes(16)) -> locate.RadioMap:
        """Raises `ProtocolError` for a map that the protocol cannot serve."""
        points = self.reference_points
        return locate.RadioMap(
            version,
            self.neighbours,
            self.access_points,
            [(point.x, point.y, point.floor, point.building) for point in points],
            ((point.columns, point.values) for point in points),
        )


class Quotas(Input):
    """Fixes per UTC day. One that is left out takes the platform's default."""

    fixes_per_device: QuotaLimit | None = None
    fixes_per_venue: QuotaLimit | None = None


class Venue(BaseModel):
    name: str
    version: str
    updated_at: datetime
    units: Units
    reference_points: int
    access_points: int
    neighbours: int
    fixes_per_device: int
    fixes_per_venue: int
