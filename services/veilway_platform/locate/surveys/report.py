"""What an import kept and what it should give, as sentences and as figures."""

from dataclasses import asdict, dataclass, field

from veilway_files.wording import size, some

from veilway_platform.locate.documents import Radius
from veilway_platform.locate.surveys.accuracy import Accuracy
from veilway_platform.locate.surveys.columns import is_broadcast
from veilway_platform.locate.surveys.mapping import Mapped
from veilway_platform.locate.surveys.radius import MIN_FIXES
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.splits import Split
from veilway_platform.locate.surveys.tiling import Tiling


@dataclass
class Report:
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    figures: dict[str, object] = field(default_factory=dict)
    expected_error_m: float | None = None
    """None if the survey cannot tell."""

    def add_survey(self, survey: Scans, mapped: Mapped) -> None:
        document, total, lines = mapped.document, len(survey.names), self.lines
        names, points = document.access_points, document.reference_points
        dropped = len(survey.readings) - sum(map(len, mapped.groups))
        pruned = total - len(names)
        silent = total - len({column for readings in survey.readings for column in readings})
        floors = len({(point.building, point.floor) for point in points})

        lines += survey.remarks()
        lines.append(
            f"Read {len(survey.readings):,} scans of {total:,} access points, in {document.units}."
        )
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
        if not any(map(is_broadcast, names)):
            self.warnings.append(
                f"no phone's scan could match names like {some(names, 2)}: "
                "map them to BSSIDs or beacon ids with --access-points"
            )
        self.figures |= {
            "scans": len(survey.readings),
            "dropped_rows": dict(survey.dropped_rows),
            "dropped_scans": dropped,
            "dropped_access_points": pruned,
            "ignored_columns": survey.ignored,
            "warnings": self.warnings,
        }

    def add_grid(
        self, grid: float | None, errors: dict[float | None, float], *, is_chosen: bool
    ) -> None:
        if errors:
            tried = ", ".join(f"{error:.2f} m with {_grid(one)}" for one, error in errors.items())
            self.lines.append(
                f"Chose {_grid(grid)}: the error on held-out scans is {tried}. --grid changes that."
            )
        elif grid and is_chosen:
            self.lines.append(f"Chose {_grid(grid)}, so that the map fits. --grid changes that.")
        self.figures["grid"] = grid

    def add_errors(
        self, split: Split, tiling: Tiling, radius: Radius | None, *, is_tiled: bool
    ) -> None:
        expected = tiling.tiled if is_tiled else tiling.exact
        self.lines += [
            f"Expected error, with {split.held_out} held out:",
            f"  Tiled: {tiling.tiled}.",
            f"  Exact: {tiling.exact}.",
        ]
        doubt = split.doubt
        if radius is None:
            doubt = f"fewer than {MIN_FIXES} scans could be held out and located: survey more"
            self.lines.append(f"Import cannot tell the error, and fixes get no radius, as {doubt}.")
        elif doubt:
            self.lines.append(f"That and each fix's radius may be far off, as {doubt}.")
        self.expected_error_m = None if doubt else expected.mean_error_m
        self.figures |= {
            "held_out": split.held_out,
            "expected_error_m": self.expected_error_m,
            "expected_error_doubt": doubt,
            "expected": asdict(expected),
            "expected_tiled": asdict(tiling.tiled),
            "expected_exact": asdict(tiling.exact),
            "expected_by_directory": asdict(tiling.by_directory),
        }

    def add_protocols(self, mapped: Mapped, tiling: Tiling, *, is_tiled: bool) -> None:
        direct, stocked = mapped.compiled.direct_fix_bytes(), mapped.compiled.stocked_fix_bytes()
        tiled, directory = tiling.compiled.fix_bytes(), len(tiling.compiled.directory())
        count, width = len(tiling.tiles), tiling.tiles.width
        self.lines += [
            f"A tiled fix takes {size(tiled)}, with {count:,} tiles of {width} columns.",
            f"An exact fix takes {size(stocked)} from stock, and {size(direct)} with no stock.",
            _disclosure(tiling.by_directory, directory),
        ]
        if is_tiled and not tiling.is_as_good:
            self.warnings.append(
                "tiles seem less accurate here than the exact protocol: consider --exact"
            )
        if not mapped.compiled.allows_direct:
            apps = "apps with release 1's SDK" if is_tiled else "apps"
            self.warnings.append(
                f"the map has over 4,000,000 entries, so {apps} must call `prepare` before "
                "`locate`; --max-access-points or --grid can avoid that"
            )
        self.figures |= {
            "tiles": count,
            "tile_width": width,
            "directory_bytes": directory,
            "tiled_fix_bytes": tiled,
            "direct_fix_bytes": direct,
            "stocked_fix_bytes": stocked,
        }

    def add_unpruned(self, whole: Mapped, error: Accuracy) -> None:
        direct, count = whole.compiled.direct_fix_bytes(), len(whole.document.access_points)
        self.lines.append(
            f"With {count:,} access points, exact: {error}; {size(direct)} with no stock."
        )
        self.figures["unpruned"] = {"expected": asdict(error), "direct_fix_bytes": direct}


def _grid(metres: float | None) -> str:
    return f"a grid of {metres:g} m" if metres else "no grid"


def _disclosure(error: Accuracy, directory_bytes: int) -> str:
    start = f"With tiles, every device gets their directory ({size(directory_bytes)})"
    if error.mean_error_m is None:
        return f"{start}, which lists each tile's reference points and strongest access points."
    return (
        f"{start}. It is a coarse map: with it alone, and no quota, anyone can locate a scan to "
        f"{error.mean_error_m:.0f} m on average, or perhaps better. --exact keeps it private."
    )
