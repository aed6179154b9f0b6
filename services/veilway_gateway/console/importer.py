"""Runs the console's imports, one at a time, so that none takes anything from devices' requests."""

import asyncio
import os
import pickle
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import structlog
from fastapi import Request
from veilway_platform.assembly import Platform
from veilway_platform.locate.store.drafts import INTERRUPTED, DraftContent, DraftReport
from veilway_platform.locate.surveys.drafting import ImportOptions
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.console import import_process
from veilway_gateway.console.import_process import FILES, ORDER, REPORT, Order, StoredVenue

# Of those that are uploading, waiting or running on one gateway. Each has its files on disk.
_MAX_OF_TENANT, _MAX_IN_ALL = 2, 6

_MAX_MINUTES = 30
_PROGRESS_SECONDS = 1

# An import keeps to one core. More threads' buffers would also count against its memory.
_THREADS = {"RAYON_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_INHERITED = ("PYTHON", "LD_", "LANG", "LC_", "PATH", "HOME")

# Rust aborts if it gets no memory, and the kernel kills if a container has none left.
_OUT_OF_MEMORY = (import_process.OUT_OF_MEMORY, -signal.SIGABRT, -signal.SIGKILL)

_INSTEAD = "`veilway venue import` does the same on your own machine"

_log = structlog.get_logger()


@dataclass
class ImportJob:
    tenant: str
    draft_id: str
    venue: str
    options: ImportOptions | None
    """None for the generated sample."""
    folder: Path
    progress: float | None = None


class _Outcome(NamedTuple):
    report: DraftReport
    content: DraftContent | None = None
    old_version: str | None = None


class Importer:
    """Only the event loop may use it. The gateway cancels `running` when it stops."""

    def __init__(self, platform: Platform, running: set[asyncio.Task[None]]) -> None:
        self._store, self._megabytes = platform.store, platform.settings.console_import_megabytes
        self._running = running
        self._admitted = Counter[str]()
        self._turn = asyncio.Lock()

    @contextmanager
    def admit(self, tenant: str) -> Iterator[Path]:
        """Gives an import's folder. The operator's files go into its subfolder `FILES`."""
        if self._admitted[tenant] >= _MAX_OF_TENANT or self._admitted.total() >= _MAX_IN_ALL:
            raise ProblemError(Code.BUSY, "other imports are still running: try again in a minute")
        self._admitted[tenant] += 1
        try:
            with tempfile.TemporaryDirectory(prefix="veilway-import-") as folder:
                Path(folder, FILES).mkdir()
                yield Path(folder)
        finally:
            self._admitted -= Counter([tenant])

    def start(self, job: ImportJob, admission: ExitStack) -> None:
        """Closes `admission` when the import ends."""
        task = asyncio.create_task(self._run(job, admission))
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def _run(self, job: ImportJob, admission: ExitStack) -> None:
        outcome = _refused(INTERRUPTED)
        try:
            with admission:
                outcome = await self._while_wanted(job)
        except Exception:
            _log.exception("import failed", draft=job.draft_id)
            outcome = _refused(f"the platform failed: upload the survey again. {_INSTEAD}")
        finally:
            with suppress(ProblemError):  # A draft that hears no more says so by itself.
                await asyncio.to_thread(
                    self._store.drafts.finish, job.tenant, job.draft_id, *outcome
                )

    async def _while_wanted(self, job: ImportJob) -> _Outcome:
        """The operator may discard the draft through any gateway."""
        work, note = asyncio.create_task(self._in_turn(job)), self._store.drafts.note_progress
        try:
            while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
                with suppress(ProblemError):
                    if not await asyncio.to_thread(note, job.tenant, job.draft_id, job.progress):
                        return _refused(INTERRUPTED)
            return work.result()
        finally:
            work.cancel()
            await asyncio.wait([work])

    async def _in_turn(self, job: ImportJob) -> _Outcome:
        async with self._turn:
            job.progress = 0
            old_version = await asyncio.to_thread(self._write_order, job)
            try:
                async with asyncio.timeout(60 * _MAX_MINUTES):
                    status = await self._run_process(job)
            except TimeoutError:
                return _refused(f"the import took over {_MAX_MINUTES} minutes. {_INSTEAD}")
            if status in _OUT_OF_MEMORY:
                return _refused(
                    f"the import needs more than the {self._megabytes:,} MB of memory that "
                    f"VEILWAY_CONSOLE_IMPORT_MEGABYTES allows. {_INSTEAD}"
                )
            if status:
                _log.error("import process failed", draft=job.draft_id, status=status)
                return _refused(f"the import failed for a cause that it cannot name. {_INSTEAD}")
            return await asyncio.to_thread(_read_outcome, job.folder, old_version)

    def _write_order(self, job: ImportJob) -> str | None:
        """Returns the version of any map that the import would replace."""
        store, tenant, old = self._store, job.tenant, None
        if job.options and store.venues.version(tenant, job.venue):
            old = StoredVenue(
                store.venues.stored_map(tenant, job.venue),
                store.sites.survey(tenant, job.venue, with_scans=bool(job.options.floors)),
                store.sites.document(tenant, job.venue),
            )
        (job.folder / ORDER).write_bytes(pickle.dumps(Order(job.venue, job.options, old)))
        return old.map.version.hex() if old else None

    async def _run_process(self, job: ImportJob) -> int:
        inherited = {name: text for name, text in os.environ.items() if name.startswith(_INHERITED)}
        # -P keeps the working directory out of the modules' path.
        command = [sys.executable, "-P", "-m", import_process.__name__]
        process = await asyncio.create_subprocess_exec(
            *command,
            str(job.folder),
            str(self._megabytes),
            env=inherited | _THREADS,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # A traceback could quote the survey.
        )
        try:
            assert process.stdout
            async for line in process.stdout:
                job.progress = float(line)
            return await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def importer_of(request: Request) -> Importer:
    importer: Importer = request.app.state.importer
    return importer


def _refused(reason: str) -> _Outcome:
    return _Outcome(DraftReport(refusal=reason))


def _read_outcome(folder: Path, old_version: str | None) -> _Outcome:
    report = DraftReport.model_validate_json((folder / REPORT).read_bytes())
    if report.refusal is not None:
        return _Outcome(report)
    paths = (folder / name for name in DraftContent._fields)
    content = DraftContent._make(path.read_bytes() if path.exists() else None for path in paths)
    return _Outcome(report, content, old_version)
