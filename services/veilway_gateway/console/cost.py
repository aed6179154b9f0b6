"""What a tenant's transactions cost. The figures are those of `veilway usage`."""

from collections import defaultdict
from datetime import date, timedelta
from functools import partial
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Response
from pydantic import Field
from veilway_platform.billing.documents import Grouping, UsageRow, UsageSummary
from veilway_platform.billing.prices import split_cost
from veilway_platform.billing.spreadsheets import summary_as_csv
from veilway_platform.billing.summaries import summarise
from veilway_platform.documents import Input, Scope
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import platform_of
from veilway_gateway.console.forms import parse
from veilway_gateway.console.rendering import download
from veilway_gateway.console.visits import Visit, visiting
from veilway_gateway.usage import usual_days

router = APIRouter(prefix="/cost")

_Visit = Annotated[Visit, visiting(Scope.USAGE)]

_DETAILS = (Grouping.KIND, Grouping.PROTOCOL, Grouping.VENUE)
_MAX_DAYS_APIECE = 93
_MAX_YEARS = 10
_MAX_CHARTS = 12


class _Form(Input):
    first: date | None = Field(None, alias="from")
    last: date | None = Field(None, alias="to")
    by: list[Literal["kind", "protocol", "venue"]] = ["kind"]


class _Wanted(NamedTuple):
    first: date
    last: date
    by: list[Grouping]

    @property
    def period(self) -> Grouping:
        """What one bar stands for."""
        return Grouping.DAY if (self.last - self.first).days < _MAX_DAYS_APIECE else Grouping.MONTH

    def periods(self) -> list[str]:
        days = (self.first + timedelta(at) for at in range((self.last - self.first).days + 1))
        length = len("2026-01-01" if self.period is Grouping.DAY else "2026-01")
        return list(dict.fromkeys(day.isoformat()[:length] for day in days))

    def period_of(self, row: UsageRow) -> str:
        return str(getattr(row, self.period))

    def group_of(self, row: UsageRow) -> tuple[str | None, ...]:
        return tuple(getattr(row, name) for name in self.by)


@router.get("")
def cost_page(visit: _Visit) -> Response:
    wanted, settings = _wanted(visit), platform_of(visit.request).settings
    totals = _summary(visit, wanted, wanted.by)
    by_period = {
        wanted.period_of(row): row for row in _summary(visit, wanted, [wanted.period]).rows
    }
    series: dict[tuple[str | None, ...], dict[str, UsageRow]] = defaultdict(dict)
    for row in _summary(visit, wanted, [wanted.period, *wanted.by]).rows:
        series[wanted.group_of(row)][wanted.period_of(row)] = row
    dearest = sorted((row for row in totals.rows if row.transactions), key=lambda row: -row.cost)
    return visit.page(
        "cost.html",
        wanted=wanted,
        details=_DETAILS,
        spending=visit.store.budgets.spending(visit.tenant)[0],
        totals=totals,
        by_period=by_period,
        charts=[(row, series[wanted.group_of(row)]) for row in dearest[:_MAX_CHARTS]],
        uncharted=len(dearest[_MAX_CHARTS:]),
        split=partial(split_cost, settings),
        settings=settings,
    )


@router.get("/csv")
def cost_csv(visit: _Visit) -> Response:
    wanted = _wanted(visit)
    by = [wanted.period, *wanted.by]
    table = summary_as_csv(_summary(visit, wanted, by), by)
    return download(table, "text/csv", f"usage-{wanted.first}-{wanted.last}.csv")


def _wanted(visit: Visit) -> _Wanted:
    form = parse(_Form, visit.request.query_params)
    first, last = usual_days(form.first, form.last)
    if (last - first).days > 366 * _MAX_YEARS:
        raise ProblemError(Code.INVALID, f"this page shows {_MAX_YEARS} years at most")
    return _Wanted(first, last, [one for one in _DETAILS if one in form.by])


def _summary(visit: Visit, wanted: _Wanted, by: list[Grouping]) -> UsageSummary:
    return summarise(visit.store.database, visit.tenant, wanted.first, wanted.last, by)
