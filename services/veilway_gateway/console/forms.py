"""A form's fields as a document, and its files on disk."""

import asyncio
import shutil
from pathlib import Path
from typing import Any, TypeVar, get_origin

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, ImmutableMultiDict, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from veilway_files import InputError

from veilway_gateway.console.forgery import TOKEN_FIELD
from veilway_gateway.guard import allow_body
from veilway_gateway.problems import invalid

_MAX_NAME_BYTES = 255
_MAX_MINUTES = 10
_MAX_UPLOAD_FIELDS, _MAX_FIELD_BYTES = 50, 64_000

_Document = TypeVar("_Document", bound=BaseModel)


class _UploadParser(MultiPartParser):
    """Starlette's own keeps up to a megabyte of each file in memory."""

    spool_max_size = 64_000


async def read_form(request: Request, limit: int, max_files: int) -> FormData:
    """The caller closes it. An upload that stalls must not keep its place for good."""
    allow_body(request, limit)
    try:
        async with asyncio.timeout(60 * _MAX_MINUTES):
            if not max_files:
                return await request.form(max_files=0)
            if not request.headers.get("Content-Type", "").startswith("multipart/form-data"):
                raise InputError("this form is sent as multipart/form-data")
            return await _UploadParser(
                request.headers,
                request.stream(),
                max_files=max_files,
                max_fields=_MAX_UPLOAD_FIELDS,
                max_part_size=_MAX_FIELD_BYTES,
            ).parse()
    except MultiPartException as error:
        raise InputError(error.message) from None
    except TimeoutError:
        raise InputError(f"the upload took over {_MAX_MINUTES} minutes") from None


def typed(fields: ImmutableMultiDict[str, Any]) -> dict[str, str]:
    """The text that was filled in."""
    texts = {name: text.strip() for name, text in fields.items() if isinstance(text, str)}
    return {name: text for name, text in texts.items() if text and name != TOKEN_FIELD}


def parse(kind: type[_Document], fields: ImmutableMultiDict[str, Any], **more: object) -> _Document:
    """A blank field takes its default, and a list takes every field of its name."""
    values: dict[str, object] = {**typed(fields)}
    for name, field in kind.model_fields.items():
        if get_origin(field.annotation) is list and name in fields:
            values[name] = fields.getlist(name)
    try:
        return kind.model_validate(values | more)
    except ValidationError as error:
        raise invalid(error) from None


def save_files(form: FormData, field: str, folder: Path) -> tuple[Path, ...]:
    """Under their own names, which messages quote and which may tell a floor. Returns those."""
    names = []
    for upload in form.getlist(field):
        if not (isinstance(upload, UploadFile) and (name := upload.filename)):
            continue
        if (
            "/" in name
            or "\0" in name
            or name in (".", "..")
            or len(name.encode()) > _MAX_NAME_BYTES
        ):
            raise InputError(f"a file cannot be called {name[:40]!r}: rename it")
        if (folder / name).exists():
            raise InputError(f"two of the files are called {name}: rename one")
        with (folder / name).open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        names.append(Path(name))
    return tuple(names)
