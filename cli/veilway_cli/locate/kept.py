"""What the platform keeps of a venue: its map, and the survey and options that made it."""

from typing import Any

from veilway_platform.locate.documents import KeptSurvey, Protocol, RadioMap
from veilway_platform.locate.surveys.drafting import survey_json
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


def store_survey(
    api: Api, venue: dict[str, Any], imported: Import, recipe: Recipe, scans: bytes | None
) -> list[str]:
    """Returns warnings of what could not be kept."""
    path = f"/venues/{venue['name']}/survey"
    if api.find(path) is None:
        return [f"{api.url} is too old to keep the survey, its options or the radius of a fix"]
    body, warnings = survey_json(imported, recipe, scans, venue["version"])
    api.call("PUT", path, content=body)
    return warnings
