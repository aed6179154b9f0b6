"""An import's way: upload, report, and then confirm or discard."""

from contextlib import ExitStack
from pathlib import Path as FilePath
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from veilway_platform.documents import Name
from veilway_platform.locate.surveys.columns import NAMED_ROLES
from veilway_platform.locate.surveys.drafting import ImportOptions
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import refuse_suspended
from veilway_gateway.console.forms import typed
from veilway_gateway.console.import_form import read_import_form
from veilway_gateway.console.import_process import FILES
from veilway_gateway.console.importer import ImportJob, importer_of
from veilway_gateway.console.venues import UploadVisit, VenueVisit, change_venue
from veilway_gateway.console.visits import Visit

router = APIRouter(prefix="/imports")

UPLOAD_BYTES = 250_000_000

_MAX_FILES = 200
_SAMPLE = "sample"

_DraftId = Annotated[str, Path(alias="draft", pattern=r"^[0-9a-f]{32}$")]


@router.get("")
def import_page(visit: VenueVisit, venue: Annotated[Name | None, Query()] = None) -> Response:
    return visit.page("import.html", typed={"venue": venue}, roles=NAMED_ROLES, limit=UPLOAD_BYTES)


@router.post("")
async def submit_import(visit: UploadVisit) -> Response:
    with ExitStack() as admission:
        folder = await _admit(visit, admission)
        async with visit.reading_form(UPLOAD_BYTES, _MAX_FILES) as form:
            venue, options = await run_in_threadpool(read_import_form, form, folder / FILES)
        return await _start(visit, venue, options, typed(form), folder, admission)


@router.post("/sample")
async def submit_sample(visit: VenueVisit) -> Response:
    if await run_in_threadpool(visit.store.venues.version, visit.tenant, _SAMPLE):
        raise ProblemError(Code.EXISTS, f"there is already a venue called {_SAMPLE}")
    with ExitStack() as admission:
        folder = await _admit(visit, admission)
        return await _start(visit, _SAMPLE, None, {}, folder, admission)


@router.get("/{draft}")
def draft_page(visit: VenueVisit, draft_id: _DraftId) -> Response:
    draft = visit.store.drafts.get(visit.tenant, draft_id)
    return visit.page(
        "draft.html", draft=draft, typed=draft.form, roles=NAMED_ROLES, limit=UPLOAD_BYTES
    )


@router.post("/{draft}/confirm")
async def confirm_draft(visit: VenueVisit, draft_id: _DraftId) -> Response:
    store, tenant = visit.store, visit.tenant
    draft = await run_in_threadpool(store.drafts.get, tenant, draft_id)

    def confirm() -> Response:
        store.drafts.confirm(tenant, draft_id)
        stored = store.venues.get(tenant, draft.venue)
        headline = f"Stored {stored.name}, for {stored.protocol} fixes."
        if stored.version == draft.old_version:
            headline += " The map is the same, so devices keep their stock."
        return visit.done(f"venues/{stored.name}", headline)

    return await change_venue(visit, draft.venue, confirm)


@router.post("/{draft}/discard")
def discard_draft(visit: VenueVisit, draft_id: _DraftId) -> Response:
    visit.store.drafts.discard(visit.tenant, draft_id)
    return visit.done("venues", "Discarded the import. Nothing was stored.")


async def _admit(visit: Visit, admission: ExitStack) -> FilePath:
    """Refuses before any file is read. Returns the import's folder."""
    refuse_suspended(visit.request, visit.caller)
    await run_in_threadpool(visit.store.drafts.require_room, visit.tenant)
    return admission.enter_context(importer_of(visit.request).admit(visit.tenant))


async def _start(
    visit: Visit,
    venue: str,
    options: ImportOptions | None,
    form: dict[str, str],
    folder: FilePath,
    admission: ExitStack,
) -> Response:
    draft_id = await run_in_threadpool(visit.store.drafts.open, visit.tenant, venue, form)
    job = ImportJob(visit.tenant, draft_id, venue, options, folder)
    importer_of(visit.request).start(job, admission.pop_all())
    return RedirectResponse(f"{visit.base}/imports/{draft_id}", 303)
