"""The commands for a tenant's budget and its suspension."""

import json
from typing import Any

import click
from veilway_files import InputError
from veilway_files.wording import dollars
from veilway_platform.billing.documents import State

from veilway_cli.api import Api, with_api
from veilway_cli.names import check_name, name_argument
from veilway_cli.terminal import json_option, print_json, print_table, say, warn

_HEADINGS = ("Tenant", "Month", "Spent", "Budget", "Warns at", "Stops", "State")


@click.command()
@click.argument("name", required=False, callback=lambda *given: given[2] and check_name(*given))
@click.option("--dollars", type=float, help="What it may spend in each UTC month.")
@click.option("--warn-percent", type=int, help="Of that, from which it is warned.  [at first: 80]")
@click.option(
    "--stop/--no-stop",
    default=None,
    help="Refuse new transactions once it is spent.  [at first: stop]",
)
@click.option("--remove", is_flag=True, help="Let it spend without limit.")
@json_option
@with_api(for_tenant=False)
def budget(api: Api, name: str | None, remove: bool, as_json: bool, **terms: Any) -> None:
    """Show this month's spending, and change what is named of a tenant's budget.

    An operator's key with the scope `usage` can show its own tenant's.
    """
    api.tenant = name or api.tenant
    changes = {term: value for term, value in terms.items() if value is not None}
    if remove or changes:
        _change(api, changes, remove=remove)
    spending = api.call("GET", "/spending").json()
    if as_json:
        print_json(spending)
    else:
        print_table(_HEADINGS, map(_row, spending))


@click.command()
@name_argument
@with_api(for_tenant=False)
def suspend(api: Api, name: str) -> None:
    """Stop serving a tenant's devices. Its data stays, and can be read and erased."""
    api.call("PUT", f"/tenants/{name}/suspension")
    say(f"{name} is suspended.")


@click.command()
@name_argument
@with_api(for_tenant=False)
def resume(api: Api, name: str) -> None:
    """End a tenant's suspension."""
    api.call("DELETE", f"/tenants/{name}/suspension")
    say(f"{name} is not suspended.")
    api.tenant = name
    warn_of_limits(api)


def warn_of_limits(api: Api) -> None:
    found = api.find("/spending")
    for one in found.json() if found else []:
        if one["state"] == State.SUSPENDED:
            warn(f"{one['tenant']} has been suspended since {one['suspended_at']}.")
        elif one["state"] != State.ACTIVE:
            spent, limit = dollars(one["spent"]), dollars(one["budget"]["dollars"])
            effect = ", and new transactions are refused" if one["state"] == State.STOPPED else ""
            warn(f"{one['tenant']} has spent {spent} of this month's {limit}{effect}.")


def _change(api: Api, changes: dict[str, Any], *, remove: bool) -> None:
    if not api.tenant:
        raise InputError("name the tenant whose budget is to change")
    if remove and changes:
        raise InputError("--remove takes no other change")
    (spending,) = api.call("GET", "/spending").json()
    path = f"/tenants/{spending['tenant']}/budget"
    if remove:
        api.call("DELETE", path)
    elif spending["budget"] or "dollars" in changes:
        # Unlike httpx, this passes on an infinite amount, for the platform to refuse.
        api.call("PUT", path, content=json.dumps((spending["budget"] or {}) | changes))
    else:
        raise InputError(f"{api.tenant} has no budget yet: give --dollars")


def _row(spending: dict[str, Any]) -> list[object]:
    terms: list[object] = [None] * 3
    if limit := spending["budget"]:
        stops = "yes" if limit["stop"] else "no"
        terms = [dollars(limit["dollars"]), f"{limit['warn_percent']}%", stops]
    spent = dollars(spending["spent"])
    return [spending["tenant"], spending["month"], spent, *terms, spending["state"]]
