"""The demo's pictures of true against estimated positions."""

from collections.abc import Sequence
from pathlib import Path

import veilway
from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.geometry import to_metres

from veilway_cli.plots import new_axes


def draw(
    path: Path, radio_map: RadioMap, truths: Sequence[Place], fixes: Sequence[Place | None]
) -> None:
    """All floors are drawn on one plan. `truths` may be empty."""
    from matplotlib.collections import LineCollection

    surveyed = [Place(point.x, point.y) for point in radio_map.reference_points]
    origin = Place(min(place.x for place in surveyed), min(place.y for place in surveyed))

    def plan(places: Sequence[Place | None]) -> list[tuple[float, float]]:
        return [to_metres(place, origin, radio_map.units) for place in places if place]

    with new_axes(path) as axes:
        errors = [plan(pair) for pair in zip(truths, fixes, strict=False) if pair[1]]
        axes.add_collection(LineCollection(errors, colors="#888888", linewidths=0.7))
        for label, places, marker, colour in (
            ("reference point", surveyed, ".", "#d0d0d0"),
            ("true position", truths, "o", "#0072b2"),
            ("private fix", fixes, "x", "#d55e00"),
        ):
            if points := plan(places):
                east, north = zip(*points, strict=True)
                axes.scatter(east, north, s=18, marker=marker, color=colour, label=label)
        axes.set(aspect="equal", xlabel="metres along x", ylabel="metres along y")


def draw_walk(
    path: Path,
    truths: Sequence[Place],
    fixes: Sequence[Place | None],
    tracked: Sequence[veilway.Fix],
) -> None:
    """A walk on one floor, in metres: its single fixes, and its track with each fix's radius."""
    from matplotlib.patches import Circle

    with new_axes(path) as axes:
        for at, fix in enumerate(tracked):
            circle = Circle((fix.x, fix.y), fix.accuracy or 0, color="#0072b2", alpha=0.1, lw=0)
            circle.set_label("radius of a tracked fix" if at == 0 else "")
            axes.add_patch(circle)
        for label, places, style, colour in (
            ("true walk", truths, "--", "#404040"),
            ("single private fix", [fix for fix in fixes if fix], "x", "#d55e00"),
            ("tracked fix", tracked, ".-", "#0072b2"),
        ):
            east, north = [place.x for place in places], [place.y for place in places]
            axes.plot(east, north, style, color=colour, label=label, linewidth=1.2, markersize=5)
        axes.set(aspect="equal", xlabel="metres along x", ylabel="metres along y")
