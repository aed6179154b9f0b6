"""What the platform keeps of a venue: its map, and the survey and options that made it."""

from typing import Any

from pydantic import ValidationError
from veilway_files import InputError
from veilway_files.wording import size
from veilway_platform.locate.documents import MAX_SURVEY_BYTES, KeptSurvey, Protocol, RadioMap
from veilway_platform.locate.surveys.importing import Import
from veilway_platform.locate.surveys.recipes import Recipe

from veilway_cli.api import Api


def protocol_of(listed: dict[str, Any]) -> Protocol:
    """A platform of release 1 names none."""
    return "tiled" if listed.get("protocol") == "tiled" else "exact"


def fetch_map(api: Api, name: str, *, with_tiles: bool) -> RadioMap:
    stored = api.call("GET", f"/venues/{name}/map", params={"tiles": with_tiles})
    return RadioMap.model_validate_json(stored.content)


def fetch_survey(api: Api, name: str, *, with_scans: bool) -> KeptSurvey | None:
    """None if the map came without one, and on a platform of release 1."""
    stored = api.find(f"/venues/{name}/survey", params={"scans": with_scans})
    document = stored and stored.json()
    return KeptSurvey.model_validate(document) if document else None


def recipe_of(kept: KeptSurvey | None) -> Recipe:
    try:
        return Recipe.model_validate(kept.options) if kept else Recipe.of_release_1()
    except ValidationError:
        raise InputError("the venue's options cannot be read: import with --forget") from None


def store_survey(
    api: Api, venue: dict[str, Any], result: Import, recipe: Recipe, scans: bytes | None
) -> list[str]:
    """Returns warnings of what could not be kept."""
    path, warnings = f"/venues/{venue['name']}/survey", []
    if api.find(path) is None:
        return [f"{api.url} is too old to keep the survey, its options or the radius of a fix"]
    kept = KeptSurvey(
        version=venue["version"],
        options=recipe.model_dump(mode="json"),
        expected_error_m=result.report.expected_error_m,
        radius=result.radius,
        scans=scans,
    )
    if len(body := kept.model_dump_json().encode()) > MAX_SURVEY_BYTES:
        body = kept.model_dump_json(exclude={"scans"}).encode()
        warnings.append(
            f"the scans are not kept, as they take over {size(MAX_SURVEY_BYTES)} packed: "
            "keep your files, since --floor and `venue export` need the scans"
        )
    api.call("PUT", path, content=body)
    return warnings
