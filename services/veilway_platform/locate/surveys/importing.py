"""Makes a venue's map from a survey, with a report of what that kept and what it should give."""

from dataclasses import asdict, dataclass, field

from veilway_core import locate
from veilway_files import InputError
from veilway_files.wording import size, some

from veilway_platform.locate.documents import MAX_MAP_BYTES, Units
from veilway_platform.locate.surveys import accuracy, mapping
from veilway_platform.locate.surveys.columns import is_broadcast
from veilway_platform.locate.surveys.geometry import tell_units
from veilway_platform.locate.surveys.scans import Scans


@dataclass(frozen=True)
class MapOptions:
    """How to turn a survey into a map."""

    neighbours: int = 3
    max_access_points: int | None = None
    grid: float | None = None
    units: Units | None = None


@dataclass
class Import:
    """A map, and the report on it as sentences and as figures."""

    mapped: mapping.Mapped
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    figures: dict[str, object] = field(default_factory=dict)

    def map_json(self) -> bytes:
        """The map, as `PUT /v1/venues/{venue}` takes it."""
        body = self.mapped.document.model_dump_json().encode()
        if len(body) > MAX_MAP_BYTES:
            raise InputError(
                f"the map is over {size(MAX_MAP_BYTES)}: use --grid or --max-access-points"
            )
        return body


def import_survey(survey: Scans, options: MapOptions) -> Import:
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

    result = Import(build(options.max_access_points or total))
    _describe(result, survey)
    if len(result.mapped.document.access_points) < total:
        whole = build(locate.MAX_ACCESS_POINTS)
        error = accuracy.expected(survey, whole)
        direct = whole.compiled.direct_fix_bytes()
        count = len(whole.document.access_points)
        result.lines.append(f"With {count:,} access points: {error}; {size(direct)} with no stock.")
        result.figures["unpruned"] = {"expected": asdict(error), "direct_fix_bytes": direct}
    return result


def _describe(result: Import, survey: Scans) -> None:
    mapped, lines = result.mapped, result.lines
    document, total = mapped.document, len(survey.names)
    names, points = document.access_points, document.reference_points
    dropped, pruned = len(survey.readings) - len(mapped.rows), total - len(names)
    silent = total - len({column for readings in survey.readings for column in readings})
    floors = len({(point.building, point.floor) for point in points})
    error = accuracy.expected(survey, mapped)
    direct, stocked = mapped.compiled.direct_fix_bytes(), mapped.compiled.stocked_fix_bytes()

    lines.append(
        f"Read {len(survey.readings):,} scans of {total:,} access points, in {document.units}."
    )
    lines += survey.notes
    if survey.ignored:
        lines.append(f"Ignored these columns: {some(survey.ignored, 12)}.")
    if dropped:
        lines.append(f"Dropped {dropped:,} scans that hear nothing on the map.")
    if pruned:
        lines.append(f"Dropped the {pruned:,} weakest access points.")
    elif silent:
        lines.append(
            f"{silent:,} access points are never heard: "
            f"--max-access-points {total - silent} drops them."
        )
    lines.append(
        f"The map has {len(points):,} reference points on {floors:,} floors, "
        f"and {len(names):,} access points."
    )
    lines.append(f"Expected error, with each scan's own point left out: {error}.")
    lines.append(f"A fix takes {size(stocked)} from stock, and {size(direct)} with no stock.")

    if not any(map(is_broadcast, names)):
        result.warnings.append(
            f"no phone's scan could match names like {some(names, 2)}: "
            "map them to BSSIDs or beacon ids with --access-points"
        )
    if not mapped.compiled.allows_direct:
        result.warnings.append(
            "the map has over 4,000,000 entries, so apps must call `prepare` before `locate`; "
            "--max-access-points or --grid can avoid that"
        )
    result.figures |= {
        "scans": len(survey.readings),
        "dropped_scans": dropped,
        "dropped_access_points": pruned,
        "ignored_columns": survey.ignored,
        "expected": asdict(error),
        "direct_fix_bytes": direct,
        "stocked_fix_bytes": stocked,
        "warnings": result.warnings,
    }
