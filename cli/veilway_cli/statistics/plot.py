"""A round's result, by hour and on a map."""

from pathlib import Path

from veilway_platform.statistics.documents import Result

from veilway_cli.plots import new_figure


def draw(path: Path, result: Result, zone: str) -> None:
    from matplotlib.collections import PolyCollection

    with new_figure(path) as figure:
        hours, *places = figure.subplots(1, 2 if result.cells else 1, squeeze=False)[0]
        hours.bar(range(24), result.trips_by_hour, color="#0072b2")
        hours.set(xlabel=f"hour of the start, {zone}", ylabel="trips")
        for plan in places:
            corners = [
                [(c.west, c.south), (c.east, c.south), (c.east, c.north), (c.west, c.north)]
                for c in result.cells
            ]
            cells = PolyCollection(corners, array=[cell.trips for cell in result.cells], norm="log")
            plan.add_collection(cells)
            plan.autoscale()
            plan.set(xlabel="longitude", ylabel="latitude")
            plan.locator_params(nbins=4)
            figure.colorbar(cells, ax=plan, label="trips that start here")
