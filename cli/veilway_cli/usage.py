"""`veilway usage`."""

from datetime import datetime

import click
from veilway_files import InputError
from veilway_files.wording import size

from veilway_cli.api import Api, with_api
from veilway_cli.terminal import json_option, print_json, print_table

_DAY = click.DateTime(["%Y-%m-%d"])
_HEADINGS = (
    "Tenant",
    "Day",
    "Kind",
    "Transactions",
    "CPU s",
    "In",
    "Out",
    "Cost",
    "Of it ahead",
    "Each",
)


@click.command()
@click.option("--from", "first", type=_DAY, help="The first UTC day.  [default: the month's first]")
@click.option("--to", "last", type=_DAY, help="The last UTC day.  [default: today]")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@with_api(for_tenant=False)
def usage(
    api: Api, first: datetime | None, last: datetime | None, as_csv: bool, as_json: bool
) -> None:
    """Show CPU, bytes and cost by tenant, day and kind."""
    if as_csv and as_json:
        raise InputError("give --csv or --json, not both")
    days = {name: day.date().isoformat() for name, day in (("from", first), ("to", last)) if day}
    response = api.call("GET", "/usage", params={**days, "format": "csv" if as_csv else "json"})
    if as_csv:
        click.echo(response.content, nl=False)
    elif as_json:
        print_json(response.json())
    else:
        rows = (
            (
                *(total[name] for name in ("tenant", "day", "kind", "transactions")),
                f"{total['cpu_seconds']:.2f}",
                *(size(total[name]) for name in ("bytes_in", "bytes_out")),
                *(
                    _dollars(total[name])
                    for name in ("cost", "preparation_cost", "cost_per_transaction")
                ),
            )
            for total in response.json()
        )
        print_table(_HEADINGS, rows)


def _dollars(amount: float | None) -> str | None:
    return None if amount is None else f"${amount:,.{2 if amount >= 10 else 6}f}"
