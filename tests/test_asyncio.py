"""The asyncio client, and the types that apps see of both clients."""

import asyncio
import inspect
import subprocess
import sys
from decimal import Decimal

import httpx
import pytest
import veilway

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.stack.process import DEADLINE_SECONDS

APP = """
import veilway

async def app(one: veilway.Client, other: veilway.AsyncClient) -> None:
    reveal_type(one.venue("hall").locate({}).x)
    reveal_type((await other.venue("hall").locate({})).x)
    reveal_type(one.invite_match(3).product([1]))
    one.quote([], scheme="rsa")
"""


@pytest.fixture
def operator(embedded):
    with Operator(embedded) as tenant:
        yield tenant


def connect(operator, tmp_path, device="phone", **options):
    options.setdefault("token", operator.token(device))
    options.setdefault("patience", DEADLINE_SECONDS)
    return veilway.AsyncClient(operator.deployment.url, state_dir=tmp_path / device, **options)


def test_both_clients_have_the_same_names():
    def names(kind):
        return {name for name in dir(kind) if name[0] != "_"} - {"close", "aclose", "link"}

    for name in ("Client", "Venue", "Face", "Session"):
        assert names(getattr(veilway, name)) == names(getattr(veilway, f"Async{name}"))
    assert inspect.signature(veilway.Client.quote) == inspect.signature(veilway.AsyncClient.quote)


def test_every_feature_runs_at_once_in_one_loop(operator, tmp_path):
    hall, faces, tokens = RandomVenue(), FaceReference.random(), ["stale", operator.token()]
    operator.put_venue("hall", hall)
    operator.calibrate(faces)
    Edge(operator, "bikes", plans_json=plans(ride=1)).in_thread()

    async def token():
        await asyncio.sleep(0)
        return tokens.pop(0)

    async def grant(action):
        return await asyncio.to_thread(operator.grant, action)

    async def locate(client):
        venue, dbm = client.venue("hall"), hall.listen()
        assert await venue.prepare(1, batch=1) == 1
        hall.check(await venue.locate(hall.scan(dbm)), dbm)

    async def log_in(client):
        face = client.face("user", grant=grant)
        await face.enrol(faces.embeddings[0])
        return (await face.verify(faces.embeddings[1])).accepted

    async def day():
        async with (
            connect(operator, tmp_path, token=token) as client,
            connect(operator, tmp_path, "friend") as friend,
        ):
            session = await client.invite_match(3)
            return await asyncio.gather(
                locate(client),
                log_in(client),
                client.quote([{"provider": "bikes", "plan": "ride", "minutes": 7}]),
                session.product([1, 1, 1]),
                friend.invitation(session.link).product([1, 0, 1]),
            )

    _, accepted, quote, *products = asyncio.run(day())
    assert (accepted, quote.total, products, tokens) == (True, Decimal("1.07"), [2, 2], [])


def test_a_cancelled_fix_burns_its_entry_and_leaves_the_rest(operator, tmp_path):
    hall = RandomVenue()
    operator.put_venue("hall", hall)

    async def cancel_once(request):
        if request.url.path.endswith("/release") and len(asked) == 0:
            asked.append(asyncio.current_task().cancel())
            await asyncio.sleep(0)

    async def walk():
        hooks = {"request": [cancel_once]}
        async with httpx.AsyncClient(event_hooks=hooks, timeout=DEADLINE_SECONDS) as http:
            venue, dbm = connect(operator, tmp_path, http=http).venue("hall"), hall.listen()
            await venue.prepare(2, batch=2)
            with pytest.raises(asyncio.CancelledError):
                await asyncio.create_task(venue.locate(hall.scan(dbm)))
            assert venue.stock == 1
            hall.check(await venue.locate(hall.scan(dbm)), dbm)

    asked = []
    asyncio.run(walk())


def test_a_blocking_client_refuses_a_callback_that_awaits(operator):
    with pytest.raises(veilway.InvalidInputError, match="AsyncClient"):
        operator.client(token=lambda: asyncio.sleep(0, "token")).venues()


def test_a_type_checker_sees_through_both_clients(tmp_path):
    (app := tmp_path / "app.py").write_text(APP)
    checked = subprocess.run([sys.executable, "-m", "mypy", app], capture_output=True, text=True)
    kinds = [
        line.rpartition(" is ")[2].replace("builtins.", "")
        for line in checked.stdout.splitlines()[:3]
    ]
    assert kinds == ['"float"', '"float"', '"int"']
    assert 'Argument "scheme"' in checked.stdout and "Found 1 error" in checked.stdout
