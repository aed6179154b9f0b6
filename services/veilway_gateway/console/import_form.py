"""The form of an import. Its fields are the options of `veilway venue import`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field
from starlette.datastructures import FormData
from veilway_core import locate
from veilway_files import InputError
from veilway_platform.documents import Name
from veilway_platform.locate.documents import Protocol, Units
from veilway_platform.locate.surveys.columns import NAMED_ROLES, ReadOptions
from veilway_platform.locate.surveys.drafting import ImportOptions
from veilway_platform.locate.surveys.importing import Grid, MapOptions, parse_grid

from veilway_gateway.console.forms import parse, save_files, typed

_MAX_TYPED_CHARACTERS = 16_000

_ONE_A_LINE = BeforeValidator(lambda text: [*filter(None, map(str.strip, text.splitlines()))])


class _Form(BaseModel):
    venue: Name
    protocol: Protocol | None = None
    floors: Annotated[tuple[str, ...], _ONE_A_LINE] = ()
    forget: bool = False
    grid: Annotated[Grid, BeforeValidator(parse_grid)] | None = None
    neighbours: int | None = Field(None, ge=1, le=locate.MAX_NEIGHBOURS)
    max_access_points: int | None = Field(None, ge=1, le=locate.MAX_ACCESS_POINTS)
    units: Units | None = None
    ignored: Annotated[tuple[str, ...], _ONE_A_LINE] = ()
    not_heard: Annotated[tuple[float, ...], _ONE_A_LINE] = ()
    decimal_mark: Literal[".", ","] | None = None
    encoding: str | None = None
    separator: str | None = None


def read_import_form(form: FormData, folder: Path) -> tuple[str, ImportOptions]:
    """The venue's name, and options whose paths are relative to `folder`."""
    given, texts = parse(_Form, form), typed(form)
    if sum(map(len, [*texts, *texts.values()])) > _MAX_TYPED_CHARACTERS:
        raise InputError(f"the options may have {_MAX_TYPED_CHARACTERS:,} characters in all")
    if not (survey := save_files(form, "survey", folder)):
        raise InputError("choose the survey's files")
    return given.venue, ImportOptions(
        survey=survey,
        coordinates=save_files(form, "coordinates", folder),
        floors=given.floors,
        forget=given.forget,
        map_options=MapOptions(
            neighbours=given.neighbours,
            max_access_points=given.max_access_points,
            grid=given.grid,
            units=given.units,
            exact=None if given.protocol is None else given.protocol == "exact",
        ),
        read_options=ReadOptions(
            columns={role: name for role in NAMED_ROLES if (name := texts.get(f"{role}_column"))},
            ignored=given.ignored,
            not_heard=given.not_heard,
            decimal_mark=given.decimal_mark,
            encoding=given.encoding,
            separator=given.separator,
            access_points=next(iter(save_files(form, "access_points", folder)), None),
        ),
    )
