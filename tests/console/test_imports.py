"""An import from the console gives what the command gives, and keeps to its own process."""

import gzip
import html
import http.client
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from veilway_platform.locate.documents import KeptSurvey, RadioMap, Site
from veilway_platform.locate.store.drafts import MAX_DRAFTS, DraftContent, DraftReport
from veilway_platform.problems import ProblemError
from veilway_platform.store import schema
from veilway_platform.store.pruning import prune

from infra.harness.console import Visitor
from infra.harness.operator import Operator
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.stack.process import wait_until
from tests.console import files
from tests.console.tab import command

SURVEY = files.survey_text(12).encode()


def report_in(page):
    return html.unescape(re.search(r'<pre class="report">(.*?)</pre>', page, re.DOTALL)[1])


def frozen_import(deployment):
    """The process of the import that is running, stopped where it is."""

    def running():
        children = psutil.Process(deployment.processes["gateway"].pid).children()
        return next((one for one in children if "-P" in one.cmdline()), None)

    process = wait_until(running, "the import's process")
    process.send_signal(signal.SIGSTOP)
    return process


@pytest.fixture
def long_survey():
    """It takes many seconds, so that it is stopped before it ends."""
    return files.survey_text(1, floors="abcd").encode()


@pytest.mark.platform("distributed")
def test_it_reports_and_stores_what_the_command_does(operator, visit, veilway, tmp_path):
    visitor = visit()
    for number, (text, fields, flags) in enumerate(
        [
            (
                files.survey_text(8, ["1", "2"]).replace(",", ";").replace("floor", "étage"),
                {"floor_column": "étage", "encoding": "cp1252", "neighbours": 2, "grid": "None"},
                ["--floor-column=étage", "--encoding=cp1252", "-k2", "--grid=none"],
            ),
            (
                files.survey_text(12, ["2"]),
                {"floors": "2\r\n", "not_heard": "-90\r\n-91"},
                ["--floor=2", "--not-heard=-90", "--not-heard=-91"],
            ),
        ]
    ):
        (tmp_path / "walk.csv").write_bytes(content := text.encode("cp1252"))
        draft = visitor.upload("mine", "walk.csv", content, **fields)
        said = command(veilway, operator, "venue", "import", "theirs", "walk.csv", *flags).stdout
        assert report_in(visitor.report(draft)).splitlines() == said.splitlines()[:-1]
        assert visitor.submit(f"{draft}/confirm").is_redirect
        assert visitor.submit(f"{draft}/confirm").status_code == 404
        for part in ("map?tiles=true", "survey?scans=true"):
            mine, theirs = (
                operator.call("GET", f"/venues/{name}/{part}") | {"version": number}
                for name in ("mine", "theirs")
            )
            assert mine == theirs
    assert {one["actor"] for one in operator.call("GET", "/audit?subject=mine")} == {"key:first"}


def test_a_report_on_an_older_map_cannot_be_confirmed(operator, visit, hall):
    visitor = visit()
    draft = visitor.upload("yard", "a.csv", SURVEY)
    visitor.report(draft)
    version = operator.put_venue("yard", hall)["version"]
    reply = visitor.submit(f"{draft}/confirm")
    assert reply.status_code == 409 and "has changed since this report" in reply.text
    assert operator.call("GET", "/venues/yard")["version"] == version
    assert [one["action"] for one in operator.call("GET", "/audit?subject=yard")] == [
        "venue.create"
    ]
    assert "Confirm" in visitor.open(draft).text


def test_of_two_changes_at_once_neither_is_lost_unnoticed(open_own_platform):
    """Each platform stands for a gateway."""
    stores = [open_own_platform().store for _ in range(2)]
    store, maps = stores[0], [RadioMap(**RandomVenue(seed).document()) for seed in range(3)]
    store.tenants.create("one")
    first = store.venues.put("one", "hall", maps.pop()).version

    def winners(change, arguments):
        with ThreadPoolExecutor(2) as pool:
            errors = [
                one.exception() for one in [*map(pool.submit, [change] * 2, stores, arguments)]
            ]
        assert all(error is None or error.code == "stale-map" for error in errors)
        return [one for one, error in zip(arguments, errors, strict=True) if error is None]

    drafts = [store.drafts.open("one", "hall", {}) for _ in maps]
    survey = KeptSurvey(version="0" * 32).model_dump_json().encode()
    for draft, radio_map in zip(drafts, maps, strict=True):
        content = DraftContent(radio_map.model_dump_json().encode(), survey, None)
        store.drafts.finish("one", draft, DraftReport(), content, first)
    (confirmed,) = winners(lambda store, draft: store.drafts.confirm("one", draft), drafts)
    assert store.venues.previous_map("one", "hall").version.hex() == first
    assert {one.id for one in store.drafts.all("one")} == set(drafts) - {confirmed}

    over, sites = store.sites.version("one", "hall"), [Site(floors=[{"floor": x}]) for x in "01"]
    (site,) = winners(lambda store, site: store.sites.put("one", "hall", site, over), sites)
    assert Site.model_validate_json(store.sites.document("one", "hall")) == site


def test_devices_are_served_while_an_import_stands_still(operator, visit, hall, long_survey):
    visitor = visit()
    draft = visitor.upload("yard", "a.csv", long_survey)
    process = frozen_import(operator.deployment)
    hall.locate(operator.client().venue("hall"))
    assert not [name for name in process.environ() if name.startswith("VEILWAY_")]

    waiting = visitor.upload("next", "a.csv", SURVEY)
    assert "Waiting its turn" in visitor.open(waiting).text
    third = visitor.submit("imports/sample")
    assert third.status_code == 503 and "other imports are still running" in third.text
    assert "has made no map" in visitor.submit(f"{draft}/confirm").text
    folder = Path(process.cmdline()[-2])
    assert (folder / "files/a.csv").exists()
    visitor.submit(f"{draft}/discard")
    assert "Confirm" in visitor.report(waiting)
    assert not process.is_running()
    wait_until(lambda: not folder.exists(), "the files to go")


def test_another_gateway_takes_over_and_memory_is_bounded(tmp_path, long_survey):
    settings = {"console_import_megabytes": 256}
    with Deployment(tmp_path, settings) as platform, Operator(platform) as operator:
        visitor = Visitor(platform.url, operator.key, operator.name)
        header = ",".join(["x,y", *(f"ap{at}" for at in range(5_000))])
        rows = (f"{at},0" + ",-50" * 5_000 for at in range(1_900))
        large = visitor.upload("large", "a.csv", "\n".join([header, *rows]).encode())
        assert "more than the 256 MB of memory" in report_in(visitor.report(large))

        ready = visitor.upload("hall", "a.csv", SURVEY)
        visitor.report(ready)
        cut_short = visitor.upload("yard", "a.csv", long_survey)
        process = frozen_import(platform)
        visitor.url = platform.add_gateway("second")
        assert platform.processes["gateway"].stop() == 0 and not process.is_running()
        assert "the gateway that ran this import stopped" in visitor.report(cut_short)
        assert visitor.submit(f"{ready}/confirm").is_redirect
        assert "Stored hall" in visitor.open("venues/hall").text
        visitor.close()


def test_drafts_are_few_and_neither_hang_nor_stay(open_own_platform):
    store = open_own_platform().store
    store.tenants.create("one")
    for _ in range(MAX_DRAFTS):
        store.drafts.require_room("one")
        draft = store.drafts.open("one", "hall", {})
    with pytest.raises(ProblemError, match="confirm or discard one"):
        store.drafts.require_room("one")
    assert store.drafts.get("one", draft).report is None
    with store.database.write() as connection:
        connection.execute(schema.drafts.update().values(heard_at=0))
    assert "stopped" in store.drafts.get("one", draft).report.refusal
    prune(store, int(time.time()))
    assert len(store.drafts.all("one")) == MAX_DRAFTS
    prune(store, int(time.time()) + schema.DAY + 1)
    assert store.drafts.all("one") == []


def test_uploads_are_refused_by_name_and_by_size(visit, hall):
    visitor = visit()
    for uploads, cause in [
        ([("survey", ("../a.csv", SURVEY))], "cannot be called"),
        ([("survey", ("a" * 300, SURVEY))], "cannot be called"),
        ([("survey", ("a.csv", SURVEY)), ("coordinates", ("a.csv", b""))], "two of the files"),
        ([("coordinates", ("a.csv", b""))], "choose the survey"),
        ([("survey", (f"{at}.csv", b"")) for at in range(201)], "number of files is 200"),
    ]:
        reply = visitor.submit("imports", uploads, venue="yard")
        assert reply.status_code == 422 and cause in reply.text
    reply = visitor.submit("imports", {"survey": ("a.csv", SURVEY)}, venue="yard", grid="wide")
    assert "a grid is from 0.01" in reply.text
    for path, content, cause in [
        ("zones", b"[" + b"0," * 1_500_000 + b"0]", "it has over 1,500,000 values"),
        (
            "control-points/table",
            gzip.compress(b"x,y,lon,lat\n" + b",,,\n" * 10**6),
            "100,000 rows",
        ),
    ]:
        assert cause in visitor.submit(f"venues/hall/{path}?floor=0", {"file": content}).text
    for path, limit in [("venues/hall/zones", 64_000_000), ("imports", 250_000_000)]:
        connection = http.client.HTTPConnection(visitor.url.removeprefix("http://"))
        headers = {
            "Cookie": f"veilway_visit={visitor.cookies['veilway_visit']}",
            "Content-Type": "multipart/form-data; boundary=a",
            "Content-Length": limit + 1,
        }
        with closing(connection):
            connection.request(
                "POST", visitor.address(path).removeprefix(visitor.url), None, headers
            )
            assert connection.getresponse().status == 413


def test_a_picture_cannot_run_script(operator, visit, hall, tmp_path):
    visitor, path = visit(), "venues/hall/plan?floor=0"
    bounds = {"left": 0, "bottom": 0, "right": 60, "top": 40}
    script = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    reply = visitor.submit(path, {"file": ("a.png", script, "image/png")}, **bounds)
    assert 'id="problem">a.png: the picture is not a PNG or a JPEG' in reply.text
    both = files.generated(tmp_path).plan.read_bytes() + script
    assert visitor.submit(path, {"file": ("a.svg", both, "image/svg+xml")}, **bounds).is_redirect
    headers = visitor.open(path).headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("image/png", "nosniff")
