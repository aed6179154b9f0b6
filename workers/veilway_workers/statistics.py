"""The end of a round: the providers' partial decryptions become its report."""

import msgspec
from veilway_core import ProtocolError
from veilway_core.statistics import open_partial_decryption, round_name
from veilway_core.tasks import HOURS, Grid
from veilway_platform.problems import Code, ProblemError
from veilway_platform.statistics.documents import Cell, Result
from veilway_platform.statistics.steps import FUSE, Fusion, worker_key
from veilway_runtime import threshold

from veilway_workers.work import ExtraUsage, Work


class Statistics:
    def __init__(self) -> None:
        self.steps = {FUSE.name: FUSE}

    def answer(self, work: Work) -> bytes:
        fusion = msgspec.msgpack.decode(work.job.body, type=Fusion)
        terms, key = fusion.terms, worker_key(work.platform.master, fusion.terms)
        partials = [open_partial_decryption(key, terms, one) for one in fusion.partial_decryptions]
        try:
            fused = threshold.run("fuse", round_name(terms), partials)
        except threshold.MissingError as error:
            raise ProblemError(Code.INTERNAL, f"on the worker, {error}") from None
        used = 2 * (HOURS + terms.cells)
        if any(fused.values[used:]) or min(fused.values) < 0:
            raise ProtocolError("the total does not decrypt: a provider's answer was damaged")
        work.extra_usage = ExtraUsage(
            transactions=1,
            cpu_seconds=fused.cpu_seconds,
            bytes_in=fusion.bytes_in,
            bytes_out=fusion.bytes_out,
        )
        trips, seconds = fused.values[0:used:2], fused.values[1:used:2]
        return _report(fusion, trips, seconds).model_dump_json().encode()


def _report(fusion: Fusion, trips: list[int], seconds: list[int]) -> Result:
    grid, counts = fusion.terms.grid, list(zip(trips[HOURS:], seconds[HOURS:], strict=True))
    return Result(
        trips=sum(trips[:HOURS]),
        seconds=sum(seconds[:HOURS]),
        trips_by_hour=trips[:HOURS],
        seconds_by_hour=seconds[:HOURS],
        cells=[
            Cell(**_box(grid, number), trips=count, seconds=time)
            for number, (count, time) in enumerate(counts)
            if grid and count >= fusion.min_trips
        ],
        suppressed_cells=sum(0 < count < fusion.min_trips for count, _ in counts),
    )


def _box(grid: Grid, number: int) -> dict[str, float]:
    row, column = divmod(number, grid.columns)
    height, width = (grid.north - grid.south) / grid.rows, (grid.east - grid.west) / grid.columns
    south, west = grid.south + row * height, grid.west + column * width
    edges = {"south": south, "west": west, "north": south + height, "east": west + width}
    return {name: round(edge, 7) for name, edge in edges.items()}
