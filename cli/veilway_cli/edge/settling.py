"""`veilway edge invoices`, `statement` and `reconcile`: how providers get paid."""

from datetime import UTC, date, datetime
from pathlib import Path

import click
from veilway_edge.config import read_config
from veilway_edge.keys import read_keys
from veilway_edge.quote.invoices import Invoices
from veilway_edge.quote.settling import (
    Billed,
    Books,
    Earnings,
    Statement,
    Totals,
    read_document,
    share_totals,
    write_document,
)
from veilway_edge.quote.shares import Shares
from veilway_files import InputError

from veilway_cli.edge.options import config_option
from veilway_cli.terminal import print_table, say, warn

_DAY = click.DateTime(["%Y-%m-%d"])
_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option("--from", "first", type=_DAY, required=True, help="The first day, in UTC.")
@click.option("--to", "last", type=_DAY, required=True, help="The last day.")
@click.option("--out", type=_NEW, default="billed.json", show_default=True)
@config_option
def invoices(config: Path, first: datetime, last: datetime, out: Path) -> None:
    """As a billing provider, add up a period, and list its shares for the providers."""
    books = _books(config, first.date(), last.date())
    write_document(out, books.billed)
    _describe(books)
    if last.date() >= datetime.now(UTC).date():
        warn("the period is not over, and a later invoice will need another list")
    say(f"Wrote {out}, which has no amounts. Send it to each provider, for: veilway edge statement")


@click.command()
@click.argument("billed", type=_EXISTING)
@click.option("--out", type=_NEW, default="statement.json", show_default=True)
@click.option(
    "--at-least",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="The fewest shares whose sum the billing provider may see.",
)
@config_option
def statement(config: Path, billed: Path, out: Path, at_least: int) -> None:
    """State what you are owed for the period of a billing provider's list, BILLED."""
    settings, listed = read_config(config), read_document(billed, Billed)
    shares = Shares(config.parent / settings.shares_directory)
    if not shares.directory.is_dir():
        raise InputError(f"there is no {shares.directory}: the node has recorded no share there")
    earnings = Earnings.of(shares, listed)
    say(f"From {listed.first_day} to {listed.last_day}, in UTC:")
    taxable = [share for share in earnings.owed if share.tax_to_add]
    rows = {
        "Billed, and owed to you": earnings.owed,
        "Of those, with tax still to add": taxable,
        "Stated for an earlier list": earnings.stated_before,
        "Not listed: repeats, failures or billed by another": earnings.unlisted,
    }
    print_table(
        ["Your shares", "Count", "Total"],
        ([name, f"{len(some):,}", _money(share_totals(some))] for name, some in rows.items()),
    )
    if shares.damaged_lines:
        warn(f"{shares.damaged_lines:,} of the lines in {shares.directory} cannot be read")
    key = read_keys(config.parent / settings.key_file)[0]
    write_document(out, earnings.state(shares, key.signing_key, at_least))
    say(f"Wrote {out}, which has only the first total. Send it to the billing provider.")


@click.command()
@click.argument("statements", type=_EXISTING, nargs=-1, required=True)
@config_option
def reconcile(config: Path, statements: tuple[Path, ...]) -> None:
    """As a billing provider, check that the providers' STATEMENTS add up to your invoices."""
    stated = [read_document(path, Statement) for path in statements]
    first_day = min(one.first_day for one in stated)
    books = _books(config, first_day, max(one.last_day for one in stated))
    unclaimed = books.unclaimed(stated)
    _describe(books)
    print_table(
        ["Statement", "Owed", "Signing key"],
        (
            [path, _money(one.totals), one.signing_key]
            for path, one in zip(statements, stated, strict=True)
        ),
    )
    if excess := {currency: -amount for currency, amount in unclaimed.items() if amount < 0}:
        raise click.ClickException(f"the statements ask for {_money(excess)} more than was billed")
    if unclaimed:
        raise click.ClickException(
            f"{_money(unclaimed)} was billed and is in no statement. A provider has sent none, "
            "has answered an older list, or has not recorded all of its shares"
        )
    say("The statements add up to the invoices. Check that each provider's key is among them.")


def _books(config: Path, first_day: date, last_day: date) -> Books:
    if (billing := read_config(config).billing) is None:
        raise InputError(f"{config} has no [billing], and only a billing provider has invoices")
    return Books.of(Invoices(config.parent / billing.directory), first_day, last_day)


def _describe(books: Books) -> None:
    period = f"{books.billed.first_day} to {books.billed.last_day}"
    say(f"From {period}, in UTC: {books.invoices:,} invoices, for {_money(books.totals)}.")
    if books.incomplete:
        warn(
            f"up to {_money(books.incomplete)} can be in no statement, as it is from invoices "
            "that lack a share's id, as with a node or a platform of release 1"
        )


def _money(totals: Totals) -> str:
    return " and ".join(f"{amount:,f} {code}" for code, amount in sorted(totals.items())) or "0"
