"""Templates, and the filters that they use. Every value is escaped, and none is marked safe."""

from datetime import UTC, datetime
from functools import cache
from urllib.parse import urlencode

from fastapi import Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from veilway_files.wording import dollars, size

ROOT = "/console"


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(values), status)


def download(content: str, media_type: str, filename: str) -> Response:
    """`filename` must hold no user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(content, media_type=media_type, headers=headers)


def query(**values: object) -> str:
    """Leaves out None."""
    return "?" + urlencode({name: one for name, one in values.items() if one is not None}, True)


def _moment(moment: datetime | int) -> str:
    seconds = moment if isinstance(moment, int) else moment.timestamp()
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: "" if value is None else value,
    )
    environment.globals.update(root=ROOT, query=query)
    environment.filters.update(dollars=dollars, size=size, moment=_moment, grouped="{:,}".format)
    return environment
