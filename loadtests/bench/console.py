"""The console: how the largest venue pans, and what an import does to devices' fixes."""

import io
import math
import random
import statistics
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw
from playwright.sync_api import Page
from veilway_core.locate import MAX_REFERENCE_POINTS
from veilway_platform.locate.site import pictures, zones

from infra.harness.console import Visitor, chromium, sign_in
from infra.harness.operator import Operator
from infra.stack.deployment import Deployment
from infra.tools import ROOT
from loadtests.bench.figures import Figure, at_least, at_most, ms
from loadtests.world import venue as paper_venue

_MALL = ROOT.parent / "shared/data/wifi/mall/survey.csv.gz"
_SPACING, _FRAMES, _IDLE_SECONDS = 4, 240, 15

# Swings the map to and fro by a drag, with one move for each frame. Returns the frames' times.
_DRAG = """frames => new Promise(done => {
    const viewport = document.querySelector(".viewport"), times = [];
    const step = time => {
        const turn = times.push(time) / 30;
        const at = {clientX: 700 + 400 * Math.sin(turn), clientY: 600 + 200 * Math.cos(turn)};
        viewport.dispatchEvent(new PointerEvent("pointermove", {pointerId: 1, ...at}));
        if (times.length < frames) requestAnimationFrame(step); else done(times);
    };
    requestAnimationFrame(step);
})"""


def run() -> Iterator[Figure]:
    settings = {"stack_low": 0, "fixes_per_device": 10**6}
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder), settings) as platform:
        with Operator(platform) as operator:
            yield from _panning(operator)
        if _MALL.exists():
            with Operator(platform) as operator:
                yield from _importing(operator)


def _panning(operator: Operator) -> Iterator[Figure]:
    _put_floor(operator, "small", points=100, zone_count=100, pixels=512)
    largest = math.isqrt(pictures.MAX_PIXELS)
    _put_floor(operator, "largest", MAX_REFERENCE_POINTS, zones.MAX_FEATURES, largest)
    url = operator.deployment.url
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        sign_in(page, url, operator.key)
        for clicks, view in [(0, "whole"), (3, "zoomed 4x"), (6, "zoomed 17x")]:
            rates = {}
            for name in ("small", "largest"):
                start = time.perf_counter()
                reply = page.goto(f"{url}/console/tenants/{operator.name}/venues/{name}")
                seconds, rates[name] = time.perf_counter() - start, _frame_rate(page, clicks)
            yield at_least(
                f"Panning the largest floor, {view}: frames drawn, over a small floor's",
                rates["largest"] / rates["small"],
                0.9,
                f"{rates['largest']:.0f} to {rates['small']:.0f} a second",
            )
        assert reply
        yield at_most("The largest floor's page: KB", len(reply.body()) / 1e3, None, ms(seconds))


def _frame_rate(page: Page, clicks: int) -> float:
    """Of the frames that reach the screen, which can be fewer than those that a script sees."""
    for _ in range(clicks):
        page.get_by_role("button", name="Zoom in").click()
    page.screenshot()  # It waits until the new size is drawn.
    page.mouse.move(700, 700)
    page.mouse.down()
    browser = page.context.browser
    assert browser
    browser.start_tracing(page=page, categories=["disabled-by-default-devtools.timeline.frame"])
    before = page.locator("map-view svg").get_attribute("style")
    times = page.evaluate(_DRAG, _FRAMES)
    drawn = browser.stop_tracing().count(b'"DrawFrame"')
    assert page.locator("map-view svg").get_attribute("style") != before
    page.mouse.up()
    return float(1_000 * min(drawn, _FRAMES - 1) / (times[-1] - times[0]))


def _put_floor(operator: Operator, name: str, points: int, zone_count: int, pixels: int) -> None:
    """A square floor. At the largest, its zones have as many corners as a venue may."""
    rng, side = random.Random(0), math.isqrt(points)
    metres, signal = side * _SPACING, {"columns": [0], "values": [1]}
    places = [(at % side * _SPACING, at // side * _SPACING) for at in range(points)]
    document = {
        "access_points": ["a"],
        "reference_points": [{"x": x, "y": y, **signal} for x, y in places],
    }
    version = operator.call("PUT", f"/venues/{name}", document)["version"]
    errors = [rng.uniform(1, 24) for _ in places]
    operator.call("PUT", f"/venues/{name}/survey", {"version": version, "point_errors_m": errors})

    picture = Image.new("RGB", (pixels, pixels), "white")
    for _ in range(2_000):
        ImageDraw.Draw(picture).line([rng.randrange(pixels) for _ in range(4)], "navy")
    picture.save(content := io.BytesIO(), "PNG")
    bounds = {"left": 0, "bottom": 0, "right": metres, "top": metres}
    floor = {
        "zones": {"type": "FeatureCollection", "features": [*map(_zone, places[:zone_count])]},
        "zones_on_earth": False,
        "plan": {"bounds": bounds, "picture": b64encode(content.getvalue()).decode()},
    }
    operator.put_site(name, [floor])


def _zone(middle: tuple[int, int]) -> dict[str, Any]:
    corners, (x, y) = zones.MAX_POINTS // zones.MAX_FEATURES - 1, middle
    turns = (math.tau * at / corners for at in range(corners))
    ring = [[round(x + 2 * math.cos(turn), 2), round(y + 2 * math.sin(turn), 2)] for turn in turns]
    geometry = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    return {"type": "Feature", "properties": {"name": f"Stall {x}/{y}"}, "geometry": geometry}


def _importing(operator: Operator) -> Iterator[Figure]:
    reference = paper_venue()
    tiles, venue = operator.put_tiled_venue("hall", reference), operator.client().venue("hall")
    tiles.locate(venue, reference)

    def fixes_during(work: Callable[[], object]) -> list[float]:
        seconds = []
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            while not working.done():
                dbm, start = reference.listen(), time.perf_counter()
                fix = venue.locate(reference.scan(dbm))
                seconds.append(time.perf_counter() - start)
                assert tiles.allows(fix, dbm)
            working.result()
        return seconds

    def import_mall() -> None:
        with closing(Visitor(operator.deployment.url, operator.key, operator.name)) as visitor:
            draft = visitor.upload("mall", _MALL.name, _MALL.read_bytes())
            while "<until-done" in visitor.open(draft).text:
                time.sleep(1)  # As the page does.
            assert visitor.submit(f"{draft}/confirm").is_redirect

    idle, busy = fixes_during(lambda: time.sleep(_IDLE_SECONDS)), fixes_during(import_mall)
    for title, figure, target in [("p95", _p95, 1.5), ("slowest", _slowest, None)]:
        yield at_most(
            f"A fix's {title} from the mall's upload to its confirmation, over idle",
            figure(busy) / figure(idle),
            target,
            f"{ms(figure(busy))} to {ms(figure(idle))}, of {len(busy):,} and {len(idle):,} fixes",
        )


def _p95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1]


def _slowest(seconds: list[float]) -> float:
    return max(seconds)
