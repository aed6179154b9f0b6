"""An import, from the operator's files to all that it would store. It stores nothing itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from veilway_files import InputError
from veilway_files.wording import size

from veilway_platform.locate.documents import MAX_SURVEY_BYTES, KeptSurvey, Protocol, RadioMap, Site
from veilway_platform.locate.site.control_points import TableFormat
from veilway_platform.locate.site.labels import listed
from veilway_platform.locate.site.revising import SiteOptions, revise
from veilway_platform.locate.surveys.changes import compare
from veilway_platform.locate.surveys.columns import ReadOptions
from veilway_platform.locate.surveys.importing import Import, MapOptions, import_survey
from veilway_platform.locate.surveys.joining import MAX_FILES, join
from veilway_platform.locate.surveys.packing import unpack
from veilway_platform.locate.surveys.reading import read_scans, require_places
from veilway_platform.locate.surveys.recipes import Recipe, recipe_of
from veilway_platform.locate.surveys.replacing import replace_floors
from veilway_platform.locate.surveys.scans import Scans
from veilway_platform.locate.surveys.spellings import merge_bssids
from veilway_platform.locate.surveys.tiling import Progress


@dataclass(frozen=True)
class ImportOptions:
    """All that the operator says. Messages call each as `veilway venue import` does."""

    survey: tuple[Path, ...] = ()
    coordinates: tuple[Path, ...] = ()
    floors: tuple[str, ...] = ()
    forget: bool = False
    map_options: MapOptions = field(default_factory=MapOptions)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    site_options: SiteOptions = field(default_factory=SiteOptions)


class OldVenue(NamedTuple):
    """A venue before an import."""

    protocol: Protocol
    radio_map: RadioMap
    kept: KeptSurvey | None
    """It needs its scans only if floors are to be replaced."""
    fetch_site: Callable[[], Site]
    """It is called last, so that a change made during the import is not undone."""


class Drafted(NamedTuple):
    imported: Import
    protocol: Protocol
    recipe: Recipe
    """For the next import."""
    scans: Scans
    site: Site | None
    """None if it stays as it is."""


def remembered_in_words(options: ImportOptions, old: OldVenue | None) -> str:
    return _recipe(options, old).in_words(options.read_options, options.map_options)


def draft_import(
    name: str, options: ImportOptions, old: OldVenue | None, progress: Progress, *, dry_run: bool
) -> Drafted:
    """With `dry_run`, the report says what would happen, and not what has."""
    recipe, reading = _recipe(options, old), options.read_options
    shaping = recipe.map_options(options.map_options)
    if shaping.exact is None:
        shaping = replace(shaping, exact=old is not None and old.protocol == "exact")
    scans = join(_read(options, recipe.read_options(reading)), shaping.units)
    next_recipe = recipe.updated(options.map_options, reading, scans)
    if options.floors:
        scans = _with_other_floors(name, scans, options.floors, old)
        if recipe.grid == "auto" and not (options.map_options.grid or options.forget):
            shaping = replace(shaping, grid=recipe.chosen_grid or "none")
    if recipe.merge_bssids:
        merge_bssids(scans)
    imported = import_survey(scans, shaping, progress)
    next_recipe.chosen_grid = imported.grid

    report, site = imported.report, old.fetch_site() if old else Site()
    report.figures["changes"] = None
    if old:
        _add_changes(imported, name, old.radio_map, dry_run=dry_run)
    form = TableFormat(reading.decimal_mark, reading.encoding, reading.separator)
    site_options = replace(options.site_options, table_format=form)
    revision = revise(site, site_options, imported.mapped.document)
    report.lines += revision.lines if site_options else []
    report.warnings += revision.warnings
    report.figures |= revision.figures
    protocol: Protocol = "exact" if shaping.exact else "tiled"
    new_site = None if revision.site == site else revision.site
    return Drafted(imported, protocol, next_recipe, scans, new_site)


def survey_json(
    imported: Import, recipe: Recipe, scans: bytes | None, version: str
) -> tuple[bytes, list[str]]:
    """The `KeptSurvey` of a map, and warnings of what it has no room for."""
    kept = KeptSurvey(
        version=version,
        options=recipe.model_dump(mode="json"),
        expected_error_m=imported.report.expected_error_m,
        point_errors_m=imported.point_errors_m,
        radius=imported.radius,
        scans=scans,
    )
    if len(body := kept.model_dump_json().encode()) <= MAX_SURVEY_BYTES:
        return body, []
    return kept.model_dump_json(exclude={"scans"}).encode(), [
        f"the scans are not kept, as they take over {size(MAX_SURVEY_BYTES)} packed: "
        "keep your files, since --floor and `venue export` need the scans"
    ]


def _recipe(options: ImportOptions, old: OldVenue | None) -> Recipe:
    return recipe_of(old.kept) if old and not options.forget else Recipe()


def _read(options: ImportOptions, reading: ReadOptions) -> Iterator[Scans]:
    paths, coordinates = options.survey, options.coordinates
    if len(paths) > MAX_FILES:
        raise InputError(f"a survey may have at most {MAX_FILES:,} files")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("one of the survey's files is given twice")
    if len(paths) == 1:
        coordinates = coordinates[-1:]
    if coordinates and len(coordinates) != len(paths):
        raise InputError(f"give --coordinates once for each of the {len(paths)} files, in order")
    for path, places in zip_longest(paths, coordinates):
        scans = read_scans(path, places, reading)
        require_places(scans, "--coordinates")
        yield scans


def _with_other_floors(
    name: str, scans: Scans, floors: tuple[str, ...], old: OldVenue | None
) -> Scans:
    if old is None:
        raise InputError(f"there is no venue {name} yet, so import it without --floor")
    if old.kept is None or old.kept.scans is None:
        raise InputError(
            f"{name} has no kept survey to take the other floors from: "
            "import all its floors together once, without --floor"
        )
    return replace_floors(unpack(old.kept.scans, name), scans, floors, old.radio_map.units)


def _add_changes(imported: Import, name: str, old_map: RadioMap, *, dry_run: bool) -> None:
    changes, report = compare(old_map, imported.mapped.document), imported.report
    report.lines += changes.lines
    report.figures["changes"] = changes.figures
    if lost := changes.lost_floors:
        what = f"floor {listed(lost)}" if len(lost) == 1 else f"floors {listed(lost)}"
        remedy = "" if dry_run else f"run `veilway venue rollback {name}`, and then "
        report.warnings.append(
            f"this survey has no scans on {what}, so {name} {'would lose' if dry_run else 'lost'} "
            f"{'it' if len(lost) == 1 else 'them'}. To replace some floors and keep the others, "
            f"{remedy}import with --floor"
        )
