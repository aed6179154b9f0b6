"""`--set`, which gives a demo's nodes the settings that say how to read their trip logs."""

import glob
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec
from veilway_edge.config import Statistics
from veilway_files import InputError

_NOT_ABOUT_READING = ("logs", "partners", "state_dir")

set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="[LOG:]KEY=VALUE",
    help="A setting of a node's [statistics], for every log or for one: columns.start=Pickup, "
    "duration_unit=minutes, b.csv:encoding=cp1252.",
)


def node_settings(
    logs: Sequence[Path], day_first: bool | None, assignments: Sequence[str]
) -> list[Statistics]:
    """For each log, in order. A later assignment overrules an earlier one."""
    documents: list[dict[str, Any]] = [
        {
            "logs": [glob.escape(str(log.resolve()))],
            "partners": ["*"],
            "day_first": day_first,
            "columns": {},
        }
        for log in logs
    ]
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        name, _, key = target.rpartition(":")
        if not equals or key in (*_NOT_ABOUT_READING, "columns"):
            raise InputError(f"--set {assignment}: give one such as columns.start=Pickup")
        chosen = [
            document
            for log, document in zip(logs, documents, strict=True)
            if not name or Path(name).resolve() == log.resolve()
        ]
        if not chosen:
            raise InputError(f"--set {assignment}: {name} is not one of the logs")
        for document in chosen:
            section = document["columns"] if key.startswith("columns.") else document
            section[key.removeprefix("columns.")] = value
    try:
        return [msgspec.convert(one, Statistics, strict=False) for one in documents]
    except msgspec.ValidationError as error:
        raise InputError(f"--set cannot be used: {str(error).replace('$.', '')}") from None


def as_toml(settings: Statistics) -> str:
    fields = msgspec.to_builtins(settings)
    fields |= {f"columns.{role}": name for role, name in fields.pop("columns").items()}
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
        if value is not None
    )
    return "\n".join(["[statistics]", *lines])
