"""A map as the database holds it."""

from typing import NamedTuple

from veilway_core import locate

from veilway_platform.locate.documents import Protocol, RadioMap, ReferencePoint, Tiles, Units


class StoredMap(NamedTuple):
    version: bytes
    updated_at: int
    reference_points: int
    access_points: int
    neighbours: int
    units: Units
    layout: bytes
    signals: bytes
    tiles: bytes | None

    @property
    def protocol(self) -> Protocol:
        return "tiled" if self.tiles else "exact"

    def document(self, *, with_tiles: bool = False, with_signals: bool = True) -> RadioMap:
        """Without signals it is quick to make, and tells only where the reference points are."""
        loaded = locate.RadioMap.load(self.layout, self.signals)
        rows = loaded.rows if with_signals else [([], [])] * self.reference_points
        return RadioMap(
            access_points=loaded.access_points,
            reference_points=[
                ReferencePoint(
                    x=x, y=y, floor=floor, building=building, columns=columns, values=values
                )
                for (x, y, floor, building), (columns, values) in zip(
                    loaded.places, rows, strict=True
                )
            ],
            neighbours=self.neighbours,
            units=self.units,
            tiles=Tiles.of(locate.Tiles.load(self.tiles)) if with_tiles and self.tiles else None,
        )
