"""Radio maps, and the platform's side of `locate`."""

from veilway_core._native import (
    MAX_ACCESS_POINTS,
    MAX_NEIGHBOURS,
    MAX_REFERENCE_POINTS,
    MAX_TILE_WIDTH,
    MAX_TILES,
    TILE_ROWS,
    BatchTerms,
    RadioMap,
    Signals,
    TiledMap,
    Tiler,
    Tiles,
    encode,
    identifier,
    masks,
    no_directory,
    padded_identifier,
)
from veilway_core._native import LocateRequest as Request
from veilway_core._native import LocateStep as Step

__all__ = [
    "MAX_ACCESS_POINTS",
    "MAX_NEIGHBOURS",
    "MAX_REFERENCE_POINTS",
    "MAX_TILES",
    "MAX_TILE_WIDTH",
    "TILE_ROWS",
    "BatchTerms",
    "RadioMap",
    "Request",
    "Signals",
    "Step",
    "TiledMap",
    "Tiler",
    "Tiles",
    "encode",
    "identifier",
    "masks",
    "no_directory",
    "padded_identifier",
]
