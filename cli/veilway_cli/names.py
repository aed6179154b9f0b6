"""Names that go into a URL's path."""

import re
from urllib.parse import quote

import click
from veilway_platform.documents import NAME_PATTERN


def check_name(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise click.BadParameter("use 1 to 63 letters, digits, dots, hyphens or underscores")
    return name


name_argument = click.argument("name", callback=check_name)


def segment(text: str) -> str:
    """Any text as one path segment. Dots are escaped too, or `..` would name another route."""
    return quote(text, safe="", errors="replace").replace(".", "%2E")
