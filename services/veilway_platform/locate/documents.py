"""The JSON of venues, their maps, their sites and their kept surveys."""

import base64
import sys
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    WithJsonSchema,
    model_validator,
)
from veilway_core import locate

from veilway_platform.documents import TEXT_PATTERN, Input
from veilway_platform.settings import QuotaLimit

MAX_MAP_BYTES = 25_000_000
MAX_IDENTIFIER_LENGTH = 128
MAX_LABEL_LENGTH = 64
MAX_COORDINATE = 1e12
MAX_SITE_BYTES = 25_000_000
MAX_SURVEY_BYTES = 25_000_000
MAX_JSON_VALUES = 1_500_000
MAX_FLOORS = 256
MAX_CONTROL_POINTS = 100
MAX_OPTIONS_DEPTH = 32

Units = Literal["metres", "degrees"]
Protocol = Literal["exact", "tiled"]
_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Label = Annotated[str, Field(pattern=TEXT_PATTERN, max_length=MAX_LABEL_LENGTH)]
_Identifier = Annotated[str, Field(pattern=TEXT_PATTERN, max_length=MAX_IDENTIFIER_LENGTH)]
_Row = Annotated[int, Field(ge=0, lt=locate.MAX_REFERENCE_POINTS)]
_Column = Annotated[int, Field(ge=0, lt=locate.MAX_ACCESS_POINTS)]

_DIGITS = b"0123456789abcdef"
_FROM_DIGITS = bytes.maketrans(_DIGITS, bytes(range(16)))
_TO_DIGITS = bytes.maketrans(bytes(range(16)), _DIGITS)


class ReferencePoint(Input):
    """A surveyed place, and the non-zero values of its fingerprint."""

    x: _Coordinate
    y: _Coordinate
    floor: _Label | None = None
    building: _Label | None = None
    columns: list[_Column] = Field(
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


class Tile(Input):
    """Part of a map. Devices get all of it but the values."""

    rows: list[_Row] = Field(
        description="Positions in `reference_points`, four to a bin",
        max_length=locate.TILE_ROWS,
        fail_fast=True,
    )
    columns: list[_Column] = Field(
        description="Positions in `access_points`, rising",
        max_length=locate.MAX_TILE_WIDTH - 1,
        fail_fast=True,
    )
    values: list[Annotated[str, Field(pattern="^[0-9a-f]*$")]] = Field(
        description="For each row, a hexadecimal digit per column",
        max_length=locate.TILE_ROWS,
        fail_fast=True,
    )
    weights: list[tuple[_Column, Annotated[int, Field(ge=1, le=7)]]] = Field(
        description="Pairs of a column and its weight, which route a scan here", fail_fast=True
    )


class Tiles(Input):
    """As `veilway venue import` makes them."""

    width: int = Field(ge=2, le=locate.MAX_TILE_WIDTH)
    tiles: list[Tile] = Field(max_length=locate.MAX_TILES, fail_fast=True)

    @classmethod
    def of(cls, compiled: locate.Tiles) -> Self:
        tiles = [
            Tile(
                rows=rows,
                columns=columns,
                values=[row.translate(_TO_DIGITS).decode() for row in values],
                weights=weights,
            )
            for rows, columns, weights, values in compiled.parts
        ]
        return cls(width=compiled.width, tiles=tiles)

    def compile(self) -> locate.Tiles:
        def values(tile: Tile) -> list[bytes]:
            return [row.encode().translate(_FROM_DIGITS) for row in tile.values]

        parts = ((tile.rows, tile.columns, tile.weights, values(tile)) for tile in self.tiles)
        return locate.Tiles(self.width, parts)


def _is_absent(value: object) -> bool:
    """Release 1 refuses a map with fields that it does not know."""
    return value is None


class RadioMap(Input):
    access_points: list[_Identifier] = Field(max_length=locate.MAX_ACCESS_POINTS, fail_fast=True)
    reference_points: list[ReferencePoint] = Field(
        max_length=locate.MAX_REFERENCE_POINTS, fail_fast=True
    )
    neighbours: int = Field(3, ge=1, le=locate.MAX_NEIGHBOURS)
    units: Units = "metres"
    protocol: Protocol | None = Field(
        None,
        description="If it and `tiles` are left out, a venue keeps its own, and a new one is exact",
        exclude_if=_is_absent,
    )
    tiles: Tiles | None = Field(
        None,
        description="A tiled venue that is given none gets coarser ones, cut from these values",
        exclude_if=_is_absent,
    )

    @model_validator(mode="after")
    def _fits_protocol(self) -> Self:
        if self.tiles and self.protocol == "exact":
            raise ValueError("an exact venue takes no tiles")
        return self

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
    """Fixes per UTC day. Null stands for the platform's default."""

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
    protocol: Protocol = "exact"
    own_quotas: Quotas = Field(Quotas(), description="Those that were set for this venue")


def _from_base64(value: object) -> object:
    """Text is base64, and bytes are the content itself."""
    try:
        return base64.b64decode(value, validate=True) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("must be base64, with padding and no line breaks") from None


def _to_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


# Pydantic's own types either write the URL-safe alphabet or decode bytes too.
_Binary = Annotated[
    bytes,
    BeforeValidator(_from_base64),
    PlainSerializer(_to_base64, when_used="json"),
    WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
]
_NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def count_values(json: bytes) -> int:
    """About how many there are, told without parsing, which takes many times its size."""
    return sum(map(json.count, b",[{"))


def check_json(value: object, depth: int) -> None:
    """Raises `ValueError` for free-form JSON that not every parser could read back."""
    level = [value]
    for _ in range(depth + 1):
        inner: list[object] = []
        for item in level:
            if isinstance(item, dict):
                inner += item.values()
            elif isinstance(item, list):
                inner += item
            elif isinstance(item, int | float) and not abs(item) <= sys.float_info.max:
                raise ValueError("a number is too large, or is not a number")
        level = inner
    if level:
        raise ValueError(f"values are nested more than {depth} deep")


class Bounds(Input):
    """A picture's edges in the survey's frame. Where y grows downwards, `top` is the smaller."""

    left: _Coordinate
    bottom: _Coordinate
    right: _Coordinate
    top: _Coordinate


class ControlPoint(Input):
    """One place, both in the survey's frame and on WGS 84."""

    x: _Coordinate
    y: _Coordinate
    longitude: float = Field(allow_inf_nan=False)
    latitude: float = Field(allow_inf_nan=False)


class Plan(Input):
    bounds: Bounds
    picture: _Binary = Field(description="A PNG or a JPEG", repr=False)


class Floor(Input):
    floor: _Label | None = None
    building: _Label | None = None
    control_points: list[ControlPoint] = Field([], max_length=MAX_CONTROL_POINTS, fail_fast=True)
    zones: dict[str, Any] | None = Field(
        None, description="A GeoJSON FeatureCollection, kept as it is given", repr=False
    )
    zones_on_earth: bool = Field(
        True, description="If false, the zones' coordinates are in the survey's frame"
    )
    plan: Plan | None = None


class Site(Input):
    """What a venue has beside its map. Changing it voids no stock."""

    floors: list[Floor] = Field([], max_length=MAX_FLOORS, fail_fast=True)


class FloorPlan(BaseModel):
    """A plan, as devices get it."""

    floor: str | None
    building: str | None
    bounds: Bounds
    media_type: str
    picture: _Binary = Field(repr=False)


class Radius(Input):
    """What a device works out a fix's accuracy from."""

    base: _NotNegative
    slope: _NotNegative
    weak: list[tuple[_Positive, _NotNegative]] = Field(
        [],
        description="Pairs of a scan's strength and metres, rising in strength",
        max_length=64,
        fail_fast=True,
    )

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if any(first[0] >= second[0] for first, second in pairwise(self.weak)):
            raise ValueError("the strengths in `weak` must rise")
        return self


class KeptSurvey(Input):
    """What one map was made from. Devices get only the radius."""

    version: str = Field(pattern="^[0-9a-f]{32}$", description="The map's version")
    options: dict[str, Any] = Field({}, description="The importer's own")
    expected_error_m: _NotNegative | None = None
    point_errors_m: list[_NotNegative | None] = Field(
        [],
        description="For each reference point, the expected error around it, if that is known",
        max_length=locate.MAX_REFERENCE_POINTS,
        fail_fast=True,
        exclude_if=lambda errors: not errors,
    )
    radius: Radius | None = None
    scans: _Binary | None = Field(None, description="The importer's own", repr=False)

    @model_validator(mode="after")
    def _has_plain_options(self) -> Self:
        check_json(self.options, MAX_OPTIONS_DEPTH)
        return self
