"""A person's data. The name travels in a form, so that no address or history holds it."""

from typing import Annotated

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from veilway_platform.documents import Input, Scope, Text
from veilway_platform.people.describing import describe_person

from veilway_gateway import people
from veilway_gateway.console.forms import parse
from veilway_gateway.console.rendering import download
from veilway_gateway.console.visits import Visit, visiting

router = APIRouter(prefix="/people")

_Visit = Annotated[Visit, visiting(Scope.DEVICES, Scope.FACES)]


class _Form(Input):
    person: Text


@router.get("")
def people_page(visit: _Visit) -> Response:
    return visit.page("people.html", data=None)


@router.post("")
def find_person(visit: _Visit) -> Response:
    data = visit.store.people.data(visit.tenant, _person(visit))
    return visit.page("people.html", data=data, rows=describe_person(data.model_dump(mode="json")))


@router.post("/export")
def export_person(visit: _Visit) -> Response:
    data = visit.store.people.data(visit.tenant, _person(visit))
    return download(data.model_dump_json(indent=2), "application/json", "person.json")


@router.post("/erase")
async def submit_erasure(visit: _Visit) -> Response:
    erased = await people.delete_person(visit.request, visit.tenant, _person(visit))
    counts = ", ".join(f"{what.replace('_', ' ')}: {count:,}" for what, count in erased)
    return await run_in_threadpool(visit.done, "people", f"Erased {counts}.")


def _person(visit: Visit) -> str:
    """As it was sent, since spaces around a name could tell two people apart."""
    return parse(_Form, visit.form, person=visit.form.get("person")).person
