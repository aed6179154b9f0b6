"""One import, in a process of its own, with the least priority and bounded memory.

It has neither the platform's secrets nor its database. `importer` gives it a folder, with an
`Order` and the operator's files, and takes the report and what is to be stored from there.
"""

import os
import pickle
import resource
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError
from veilway_platform.locate.documents import KeptSurvey, Site
from veilway_platform.locate.store.drafts import DraftContent, DraftReport, Headline
from veilway_platform.locate.store.maps import StoredMap
from veilway_platform.locate.surveys.drafting import (
    ImportOptions,
    OldVenue,
    draft_import,
    remembered_in_words,
    survey_json,
)
from veilway_platform.locate.surveys.packing import pack
from veilway_platform.locate.surveys.sample_venue import generate_site, generate_survey
from veilway_platform.locate.surveys.writing import write_survey

ORDER, FILES, REPORT = "order.pickle", "files", "report.json"

OUT_OF_MEMORY = 3
"""An exit status."""

# A map gets its version when it is stored.
_NO_VERSION = "0" * 32


class StoredVenue(NamedTuple):
    """As the database has it, so that the gateway need decode nothing."""

    map: StoredMap
    kept: KeptSurvey | None
    site: bytes

    def decoded(self) -> OldVenue:
        read_site = partial(Site.model_validate_json, self.site)
        return OldVenue(self.map.protocol, self.map.document(), self.kept, read_site)


class Order(NamedTuple):
    venue: str
    options: ImportOptions | None
    """None for the generated sample."""
    old: StoredVenue | None


def main(folder: Path, megabytes: int) -> None:
    os.nice(19)
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    order: Order = pickle.loads((folder / ORDER).read_bytes())
    # Messages then name each file as the command does in that file's folder.
    os.chdir(folder / FILES)
    report = DraftReport()
    try:
        for name, part in _draft(order, report)._asdict().items():
            if part is not None:
                (folder / name).write_bytes(part)
    except InputError as error:
        report.refusal = str(error)
    (folder / REPORT).write_text(report.model_dump_json(), encoding="utf-8")


def _draft(order: Order, report: DraftReport) -> DraftContent:
    options, old = order.options or _write_sample(), order.old.decoded() if order.old else None
    if remembered := remembered_in_words(options, old):
        report.lines.append(remembered)
    drafted = draft_import(order.venue, options, old, _print_progress, dry_run=True)
    imported, document = drafted.imported, drafted.imported.mapped.document
    map_json = imported.map_json(drafted.protocol, old.protocol if old else None)
    survey, warnings = survey_json(imported, drafted.recipe, pack(drafted.scans), _NO_VERSION)
    report.lines += imported.report.lines
    report.warnings = imported.report.warnings + warnings
    report.headline = Headline(
        protocol=drafted.protocol,
        reference_points=len(document.reference_points),
        access_points=len(document.access_points),
        expected_error_m=imported.report.expected_error_m,
    )
    site = None if order.options else generate_site().model_dump_json().encode()
    return DraftContent(map_json, survey, site)


def _write_sample() -> ImportOptions:
    path = Path("sample.csv.gz")
    write_survey(generate_survey(), path)
    return ImportOptions(survey=(path,))


def _print_progress(done: int, total: int) -> None:
    print(done / total, flush=True)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), int(sys.argv[2]))
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
