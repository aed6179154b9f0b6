"""What version 1 stored must open in every later one. Never make v1.zip again: add a v2.zip.

It holds a database, a device's state with stock that lasts into the next century, an edge node's
keys, and in facts.json what they were made from. Its keys guard nothing else.
"""

import json
import shutil
from pathlib import Path

import httpx
import pytest
import veilway
from alembic import command, config
from sqlalchemy import MetaData, create_engine, text
from veilway_edge.keys import read_keys

from infra.harness.operator import bearer
from infra.stack.deployment import Deployment
from tests.support.fixtures import fresh_settings

MASTER_KEY = "the master key of the frozen example"


@pytest.fixture
def facts(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("v1.zip"), tmp_path)
    return json.loads((tmp_path / "facts.json").read_text())


def check_whole(platform, facts, stocked):
    with httpx.Client(base_url=f"{platform.url}/v1", headers=bearer(facts["key"])) as api:
        usage = api.get("/usage?from=2000-01-01").json()
        assert [pytest.approx(total) for total in facts["usage"]] == [
            {name: total[name] for name in facts["usage"][0]} for total in usage
        ]
        assert (
            api.get("/venues/hall/map").json()["access_points"] == facts["venue"]["access_points"]
        )
        assert (
            api.get("/identity", headers=bearer(facts["provider_token"])).json()["provider"]
            == "bikes"
        )
        assert (
            read_keys(platform.directory / "edge.keys")[0].signing_key.hex()
            in api.get("/providers").text
        )
        token = api.post("/tokens", json={"device": "phone"}).json()["token"]
    with veilway.Client(
        platform.url, token=token, state_dir=platform.directory / "device"
    ) as client:
        venue = client.venue("hall")
        assert venue.stock == 1
        for scan, neighbours in facts["scans"]:
            fix = venue.locate(scan)
            assert (list(fix.neighbours), fix.stocked) == (neighbours, stocked)
            venue.prepare(stocked, batch=1)
        assert client.face("user").verify(facts["face"])
        assert not client.face("user").verify(facts["stranger"])


def test_sqlite_and_a_devices_state(facts, tmp_path):
    with Deployment(tmp_path, {"master_key": MASTER_KEY, "stack_low": 0}) as platform:
        check_whole(platform, facts, stocked=True)


def test_the_same_rows_in_postgresql(facts, servers, tmp_path):
    """To the ledger this is a restore, so the stock is void."""
    settings = {**fresh_settings(servers), "master_key": MASTER_KEY, "stack_low": 0}
    source = create_engine(f"sqlite:///{tmp_path}/data/veilway.sqlite")
    target = create_engine(settings["database_url"].replace("postgresql:", "postgresql+psycopg:"))
    with source.connect() as old, target.begin() as new:
        options = config.Config(attributes={"connection": new})
        options.set_main_option("script_location", "veilway_platform.store:migrations")
        command.upgrade(options, old.scalar(text("SELECT version_num FROM alembic_version")))
        (schema := MetaData()).reflect(old)
        for table in schema.sorted_tables:
            new.execute(table.delete())
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
    target.dispose()
    with Deployment(tmp_path, settings, ["quick", "slow"]) as platform:
        check_whole(platform, facts, stocked=False)
