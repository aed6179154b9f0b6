"""What each floor has, in words and in figures, and what about it looks wrong."""

from typing import Any, NamedTuple

import numpy as np

from veilway_platform.locate.documents import Bounds, Floor, Plan
from veilway_platform.locate.site import pictures
from veilway_platform.locate.site.frames import Fit, fit_frame, likely_cause
from veilway_platform.locate.site.labels import FloorId
from veilway_platform.locate.site.placing import FAR_METRES
from veilway_platform.locate.site.surveyed import SurveyedFloor
from veilway_platform.locate.site.zones import parse_zones

_DOUBTFUL_RESIDUAL_METRES = 1
_DOUBTFUL_STRETCH = 1.02
_DOUBTFUL_RATIO = 1.05


class Summary(NamedTuple):
    line: str
    warnings: list[str]
    figures: dict[str, Any]


def summarise(floor: Floor, surveyed: SurveyedFloor | None) -> Summary:
    """`surveyed` is None for a floor that the map no longer has."""
    floor_id = FloorId(floor.floor, floor.building)
    fit = fit_frame(floor.control_points) if floor.control_points else None
    zones = len(parse_zones(floor.zones).zones) if floor.zones else 0
    picture = pictures.describe(floor.plan.picture) if floor.plan else None
    figures: dict[str, Any] = {
        **floor_id._asdict(),
        "reference_points": len(surveyed.places) if surveyed else 0,
        "control_points": len(floor.control_points),
        "residual_m": round(fit.residual_m, 3) if fit else None,
        "zones": zones,
        "plan": None,
    }
    parts = [_fit_in_words(fit) if fit else "no control points"]
    if surveyed and surveyed.units == "degrees" and not fit:
        parts = ["surveyed in degrees"]
    parts.append({0: "no zones", 1: "1 zone"}.get(zones, f"{zones:,} zones"))
    if floor.plan and picture:
        figures["plan"] = picture._asdict() | {"bounds": floor.plan.bounds.model_dump()}
        parts.append(f"a plan of {picture.width} × {picture.height} pixels")
    else:
        parts.append("no plan")

    if surveyed is None:
        remove = f"--remove {floor_id.label}=all"
        doubts = [f"the map has no such floor, so no fix lands on it. `{remove}` drops it"]
    elif surveyed.units == "degrees" and fit:
        doubts = ["the survey is now in degrees: give --remove control-points"]
    elif surveyed.units == "metres" and zones and floor.zones_on_earth and not fit:
        doubts = ["the survey is now in metres, so its zones in degrees take --control-points"]
    else:
        doubts = _doubt_fit(fit, floor, surveyed) if fit else []
        doubts += _doubt_plan(floor.plan, picture, surveyed) if floor.plan and picture else []
    subject = f"Floor {floor_id.label}" if floor_id.label else "The floor"
    warnings = [f"{subject}: {doubt}." for doubt in doubts]
    return Summary(f"{subject}: {'; '.join(parts)}.", warnings, figures)


def bounds_in_words(bounds: Bounds) -> str:
    """As `--plan-bounds` takes them, with every digit."""
    edges = (bounds.left, bounds.bottom, bounds.right, bounds.top)
    return ",".join(repr(edge).removesuffix(".0") for edge in edges)


def _fit_in_words(fit: Fit) -> str:
    words = f"{len(fit.residuals)} control points, residual {fit.residual_m:.2f} m"
    return words + (" (so few always fit: one more would check them)" if fit.is_forced else "")


def _doubt_fit(fit: Fit, floor: Floor, surveyed: SurveyedFloor) -> list[str]:
    points, doubts = floor.control_points, []
    names = [f"the point at x {point.x:g}, y {point.y:g}" for point in points]
    if (worst := fit.residuals.max()) > _DOUBTFUL_RESIDUAL_METRES:
        doubts.append(
            f"the control points disagree by up to {worst:.1f} m: {likely_cause(points, names)}"
        )
    elif fit.stretch > _DOUBTFUL_STRETCH:
        doubts.append(
            f"the control points stretch it {fit.stretch - 1:.0%} more one way than the other: "
            + likely_cause(points, names)
        )
    if _differ(fit.scale, 1):
        doubts.append(
            f"by the control points, a unit of the survey is {fit.scale:.3g} m, "
            "but errors and radii count it as a metre"
        )
    if not fit.is_affine:
        doubts.append(
            "control points in one line cannot show a mirrored frame, so y is taken to point "
            "a quarter turn to the left of x. A point off that line would settle it"
        )
    places = np.array([(point.x, point.y) for point in points])
    if surveyed.metres_to(places, floor, on_earth=False) > FAR_METRES:
        doubts.append("the control points' x and y are far from the survey's: check their frame")
    return doubts


def _doubt_plan(plan: Plan, picture: pictures.Picture, surveyed: SurveyedFloor) -> list[str]:
    doubts = []
    drawn, covered = picture.width / picture.height, surveyed.aspect(plan.bounds)
    if _differ(drawn, covered):
        doubts.append(
            f"the plan is {drawn:.2f} times as wide as high, and its bounds {covered:.2f} times: "
            "check them, and give --plan-bounds"
        )
    if outside := surveyed.count_outside(plan.bounds):
        doubts.append(
            f"{outside:,} of {len(surveyed.places):,} reference points lie off the plan: "
            "check its bounds, and give --plan-bounds"
        )
    return doubts


def _differ(first: float, second: float) -> bool:
    return max(first, second) > _DOUBTFUL_RATIO * min(first, second)
