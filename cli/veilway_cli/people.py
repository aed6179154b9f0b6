"""`veilway person`."""

import click
from veilway_platform.people.describing import describe_person

from veilway_cli.api import Api, with_api
from veilway_cli.names import segment
from veilway_cli.terminal import print_json, print_table, say, yes_option


@click.group()
def person() -> None:
    """Manage a person's data, across their devices. NAME is an OIDC subject or a user id."""


@person.command()
@click.argument("name")
@with_api()
def show(api: Api, name: str) -> None:
    """List what the platform holds about a person."""
    data = api.call("GET", f"/people/{segment(name)}").json()
    print_table(["Device", "Holds", "Details"], describe_person(data))


@person.command()
@click.argument("name")
@with_api()
def export(api: Api, name: str) -> None:
    """Print all of a person's data as JSON, but for keys, shares and other secrets."""
    print_json(api.call("GET", f"/people/{segment(name)}").json())


@person.command()
@click.argument("name")
@yes_option
@with_api()
def erase(api: Api, name: str) -> None:
    """Erase a person's devices, face templates and grants."""
    erased = api.call("DELETE", f"/people/{segment(name)}").json()
    counts = (f"{what.replace('_', ' ')}: {count:,}" for what, count in erased.items())
    say(f"Erased {', '.join(counts)}.")
