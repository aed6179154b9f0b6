"""A person's data as a table, for the command line and the console."""

from collections.abc import Iterator
from typing import Any


def describe_person(data: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Rows of a device, what it holds, and details. `data` is the JSON of a `PersonData`."""
    return sorted(_rows(data), key=lambda row: row[0])


def _rows(data: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for device in data["devices"]:
        name = device["name"]
        yield name, "id", device["id"]
        for one in device["quotas"]:
            yield name, "quota", "{used:,} {what} on {day}".format_map(one)
        for one in device["entries"]:
            yield name, "entries", "{count:,} for {mode}, until {last_expires_on}".format_map(one)
        for one in device["stacks"]:
            yield name, "stack", "for {kind}, last used on {prepared_on}".format_map(one)
        for venue in device["tickets"]:
            yield name, "ticket", f"for {venue}"
    for one in data["face_templates"]:
        yield one["device"], "face template", "since {enrolled_at}".format_map(one)
    if count := data["other_face_templates"]:
        yield "", "face templates", f"{count:,} under other user ids"
    for one in data["face_grants"]:
        yield one["device"], "face grant", "to {action}, until {expires_at}".format_map(one)
