"""`veilway usage`."""

import calendar
from datetime import datetime
from typing import Any

import click
import httpx
from veilway_files import InputError
from veilway_files.wording import dollars, size
from veilway_platform.billing.documents import Grouping

from veilway_cli.api import Api, with_api
from veilway_cli.budgets import warn_of_limits
from veilway_cli.terminal import json_option, print_json, print_table

_DAY = click.DateTime(["%Y-%m-%d"])
_USUAL = [Grouping.DAY, Grouping.KIND]
_HEADINGS = ("Transactions", "CPU s", "In", "Out", "Cost", "Of it ahead", "Each")


def _groupings(_context: click.Context, _option: click.Parameter, given: list[str]) -> list[str]:
    names = {name.strip().lower() for one in given for name in one.split(",")}
    if names - set(Grouping):
        raise click.BadParameter(f"choose from {', '.join(Grouping)}")
    return [one for one in Grouping if one in names]


@click.command()
@click.option("--from", "first", type=_DAY, help="The first UTC day.  [default: the month's first]")
@click.option("--to", "last", type=_DAY, help="The last UTC day.  [default: today]")
@click.option("--month", type=click.DateTime(["%Y-%m"]), help="One month, in place of those two.")
@click.option(
    "--by",
    multiple=True,
    callback=_groupings,
    metavar="A,B",
    help=f"A row for each: {', '.join(Grouping)}.  [default: day,kind]",
)
@click.option(
    "--deleted", is_flag=True, help="The deleted --tenant, though another now has its name."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@with_api(for_tenant=False)
def usage(
    api: Api, by: list[str], deleted: bool, as_csv: bool, as_json: bool, **days: datetime | None
) -> None:
    """Show CPU, bytes and cost by tenant, and by day and kind or as --by says."""
    if as_csv and as_json:
        raise InputError("give --csv or --json, not both")
    if deleted and not api.tenant:
        raise InputError("--deleted needs --tenant")
    query = {**_period(**days), "format": "csv" if as_csv else "json"}
    deleted = deleted or bool(api.tenant and api.find("/identity") is None)
    if deleted:
        response = _of_deleted_tenant(api, {**query, "by": by or _USUAL})
    else:
        response = _of_tenants(api, query, by, is_for_table=not (as_csv or as_json))
    if as_csv:
        click.echo(response.content, nl=False)
    elif as_json:
        print_json(response.json())
    else:
        _print(response.json(), [name for name in by or _USUAL if name != Grouping.TENANT])
    if not deleted:
        warn_of_limits(api)


def _of_deleted_tenant(api: Api, query: dict[str, Any]) -> httpx.Response:
    name, api.tenant = api.tenant, None
    if found := api.find("/usage/summary", params={**query, "deleted": name}):
        return found
    raise InputError(f"there is no tenant called {name} whose usage was kept")


def _of_tenants(
    api: Api, query: dict[str, str], by: list[str], *, is_for_table: bool
) -> httpx.Response:
    """Without --by, programs get the plain list, which is all that an older platform has."""
    summary = {**query, "by": by or _USUAL}
    if (by or is_for_table) and (found := api.find("/usage/summary", params=summary)):
        return found
    if by:
        raise InputError("the platform is too old for --by: upgrade it")
    return api.call("GET", "/usage", params=query)


def _period(
    first: datetime | None, last: datetime | None, month: datetime | None
) -> dict[str, str]:
    if month and (first or last):
        raise InputError("give --month, or --from and --to, not both")
    if month:
        first, last = month, month.replace(day=calendar.monthrange(month.year, month.month)[1])
    return {name: day.date().isoformat() for name, day in (("from", first), ("to", last)) if day}


def _print(reply: Any, by: list[str]) -> None:
    rows, total = (reply, None) if isinstance(reply, list) else (reply["rows"], reply["total"])
    table = [[_tenant(row), *(row[name] for name in by), *_amounts(row)] for row in rows]
    if total:
        table.append(["Total", *(None for _ in by), *_amounts(total)])
    print_table(["Tenant", *(name.title() for name in by), *_HEADINGS], table)


def _tenant(row: dict[str, Any]) -> str:
    deleted_at = row.get("deleted_at")
    return f"{row['tenant']} (deleted {deleted_at})" if deleted_at else str(row["tenant"])


def _amounts(row: dict[str, Any]) -> list[object]:
    return [
        row["transactions"],
        f"{row['cpu_seconds']:.2f}",
        *(size(row[name]) for name in ("bytes_in", "bytes_out")),
        *(dollars(row[name]) for name in ("cost", "preparation_cost", "cost_per_transaction")),
    ]
