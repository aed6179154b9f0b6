"""A picture of the error over each floor's plan, which shows where to survey again."""

import io
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from veilway_platform.locate.documents import Plan, RadioMap, Site
from veilway_platform.locate.site.labels import FloorId, natural_order
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import distance

from veilway_cli.plots import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable

MAX_PANELS = 24

_PANEL_INCHES, _MAX_COLUMNS = 5.5, 4
_PLAN_PIXELS = 1_200


class _Scan(NamedTuple):
    truth: Place
    error: float | None
    is_on_its_floor: bool


def draw_errors(
    path: Path,
    radio_map: RadioMap,
    site: Site,
    truths: Sequence[Place],
    fixes: Sequence[Place | None],
) -> int:
    """Returns how many floors found no room. Those with the largest errors do."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    scans: dict[tuple[str, str], list[_Scan]] = defaultdict(list)
    for truth, fix in zip(truths, fixes, strict=True):
        # Scans that name no floor or building go where their fixes do.
        if fix:
            floor, building = truth.floor or fix.floor, truth.building or fix.building
            truth = Place(truth.x, truth.y, floor, building)
        error = distance(fix, truth, radio_map.units) if fix else None
        key = FloorId(*truth[2:]).key
        is_right = fix is None or fix.floor is None or FloorId(*fix[2:]).key == key
        scans[key].append(_Scan(truth, error, is_right))
    surveyed = defaultdict(list)
    for point in radio_map.reference_points:
        surveyed[FloorId(point.floor, point.building).key].append((point.x, point.y))
    plans = {FloorId(floor.floor, floor.building).key: floor.plan for floor in site.floors}

    worst = sorted(scans, key=lambda key: -_mean_error(scans[key]))[:MAX_PANELS]
    shown = sorted(worst, key=lambda key: natural_order(FloorId(*scans[key][0].truth[2:])))
    errors = sorted(scan.error for key in shown for scan in scans[key] if scan.error is not None)
    largest = max(errors[int(0.95 * len(errors))] if errors else 0, 1)
    colours = ScalarMappable(Normalize(0, largest), "plasma_r")
    columns = min(len(shown), _MAX_COLUMNS)
    rows = math.ceil(len(shown) / columns)
    with new_figure(path) as figure:
        figure.set_size_inches(_PANEL_INCHES * columns + 1, _PANEL_INCHES * rows)
        for at, key in enumerate(shown):
            axes = figure.add_subplot(rows, columns, at + 1)
            _draw_floor(axes, scans[key], surveyed[key], plans.get(key), colours)
            if radio_map.units == "degrees":
                axes.set_aspect(1 / math.cos(math.radians(scans[key][0].truth.y)))
        label = "error at the true position, in metres"
        figure.colorbar(colours, ax=figure.axes, label=label, extend="max", shrink=0.7)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return len(scans) - len(shown)


def _draw_floor(
    axes: "Axes",
    scans: list[_Scan],
    surveyed: list[tuple[float, float]],
    plan: Plan | None,
    colours: "ScalarMappable",
) -> None:
    def mark(points: Sequence[Place | tuple[float, float]], **style: Any) -> None:
        axes.scatter([one[0] for one in points], [one[1] for one in points], **style)

    if plan:
        _draw_plan(axes, plan)
    mark(surveyed, s=4, color="#707070", label="reference point")
    located = sorted((scan for scan in scans if scan.error is not None), key=lambda s: s.error or 0)
    shades = [scan.error for scan in located]
    mark([scan.truth for scan in located], s=22, c=shades, cmap=colours.cmap, norm=colours.norm)
    strays = [scan.truth for scan in scans if not scan.is_on_its_floor]
    mark(strays, s=60, facecolors="none", edgecolors="black", label="wrong floor")
    unheard = [scan.truth for scan in scans if scan.error is None]
    mark(unheard, s=30, marker="x", color="black", label="no fix")
    name = FloorId(*scans[0].truth[2:]).label or "The floor"
    figures = f"{_mean_error(scans):.1f} m over {len(located):,} scans" if located else "no fix"
    axes.set_title(f"{name}: {figures}", parse_math=False)
    axes.set_aspect("equal")


def _draw_plan(axes: "Axes", plan: Plan) -> None:
    from PIL import Image

    picture, edges = Image.open(io.BytesIO(plan.picture)), plan.bounds
    picture.thumbnail((_PLAN_PIXELS, _PLAN_PIXELS))
    extent = edges.left, edges.right, edges.bottom, edges.top
    axes.imshow(picture.convert("RGBA"), extent=extent, alpha=0.6)


def _mean_error(scans: list[_Scan]) -> float:
    errors = [scan.error for scan in scans if scan.error is not None]
    return statistics.fmean(errors) if errors else math.inf
