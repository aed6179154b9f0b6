"""Makes a venue's map from a survey, with a report of what that kept and what it should give."""

from dataclasses import dataclass

from veilway_core import locate
from veilway_files import InputError
from veilway_files.wording import size

from veilway_platform.locate.documents import MAX_MAP_BYTES, Protocol, Tiles, Units
from veilway_platform.locate.surveys import mapping
from veilway_platform.locate.surveys.geometry import tell_units
from veilway_platform.locate.surveys.report import Report
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.tiling import Progress, Tiling, choose_tiles, expected_exact


@dataclass(frozen=True)
class MapOptions:
    """How to turn a survey into a map."""

    neighbours: int = 3
    max_access_points: int | None = None
    grid: float | None = None
    units: Units | None = None
    exact: bool | None = None


@dataclass(frozen=True)
class Import:
    """A map, its tiles, and the report on them."""

    mapped: mapping.Mapped
    tiling: Tiling
    report: Report

    def map_json(self, protocol: Protocol, was: Protocol | None = None) -> bytes:
        """The map, as `PUT /v1/venues/{venue}` takes it for a venue whose protocol `was` that.

        It names the protocol only to change it, as a platform of release 1 refuses the field.
        """
        tiles = Tiles.of(self.tiling.tiles) if protocol == "tiled" else None
        change = protocol if was not in (None, protocol) else None
        document = self.mapped.document.model_copy(update={"protocol": change, "tiles": tiles})
        body = document.model_dump_json().encode()
        if len(body) > MAX_MAP_BYTES:
            raise InputError(
                f"the map is over {size(MAX_MAP_BYTES)}: use --grid or --max-access-points"
            )
        return body


def import_survey(
    survey: Scans, options: MapOptions, progress: Progress = lambda _done, _total: None
) -> Import:
    total = len(survey.names)
    if total > locate.MAX_ACCESS_POINTS and options.max_access_points is None:
        raise InputError(
            f"{survey.path} has {total:,} access points, and a venue takes "
            f"{locate.MAX_ACCESS_POINTS:,}: keep the strongest with --max-access-points"
        )
    units = tell_units(survey.places, options.units)
    groups = mapping.group_by_place(survey, units, options.grid)

    def build(count: int) -> mapping.Mapped:
        columns = mapping.strongest(survey, groups, count)
        return mapping.build_map(survey, groups, columns, options.neighbours, units)

    mapped, report = build(options.max_access_points or total), Report()
    tiling = choose_tiles(survey, mapped, progress)
    report.add_survey(survey, mapped)
    report.add_protocols(mapped, tiling, is_tiled=not options.exact)
    if len(mapped.document.access_points) < total:
        whole = build(locate.MAX_ACCESS_POINTS)
        report.add_unpruned(whole, expected_exact(survey, whole))
    return Import(mapped, tiling, report)
