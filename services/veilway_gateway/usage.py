"""Totals of what was metered."""

from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from veilway_platform.billing.documents import Grouping, UsageSummary, UsageTotal
from veilway_platform.billing.spreadsheets import summary_as_csv, totals_as_csv
from veilway_platform.billing.summaries import summarise
from veilway_platform.documents import NAME_PATTERN, Scope
from veilway_platform.problems import Code, ProblemError

from veilway_gateway.access import KeyHolder, platform_of, require_admin

router = APIRouter(tags=["usage"])

_CSV = "text/csv"
_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {_CSV: {}}}}


def usual_days(
    first: Annotated[date | None, Query(alias="from")] = None,
    last: Annotated[date | None, Query(alias="to")] = None,
) -> tuple[date, date]:
    last = last or datetime.now(UTC).date()
    return first or last.replace(day=1), last


_Days = Annotated[tuple[date, date], Depends(usual_days)]
_Format = Annotated[Literal["json", "csv"], Query(alias="format")]


@router.get("/usage", response_model=list[UsageTotal], responses=_RESPONSES)
def get_usage(
    request: Request, caller: KeyHolder, days: _Days, form: _Format = "json"
) -> list[UsageTotal] | Response:
    """Totals by tenant, UTC day and kind, with both days included. The default is this month.

    An administrator who names no tenant gets all that exist.
    """
    caller.require(Scope.USAGE)
    totals = platform_of(request).store.usage.totals(caller.tenant, *days)
    return totals if form == "json" else Response(totals_as_csv(totals), media_type=_CSV)


@router.get("/usage/summary", response_model=UsageSummary, responses=_RESPONSES)
def get_usage_summary(
    request: Request,
    caller: KeyHolder,
    days: _Days,
    by: Annotated[list[Grouping], Query(default_factory=list, max_length=len(Grouping))],
    deleted: Annotated[
        str | None, Query(pattern=NAME_PATTERN, description="The name of a deleted tenant")
    ] = None,
    form: _Format = "json",
) -> UsageSummary | Response:
    """Rows by tenant and by each `by`, with their total. The days are as for `/usage`.

    An administrator who names no tenant gets them all, deleted ones too.
    """
    caller.require(Scope.USAGE)
    if deleted:
        require_admin(caller)
        if caller.tenant:
            raise ProblemError(Code.INVALID, "name a tenant or a deleted tenant, not both")
    database, tenant = platform_of(request).store.database, deleted or caller.tenant
    summary = summarise(database, tenant, *days, by, deleted=bool(deleted))
    return summary if form == "json" else Response(summary_as_csv(summary, by), media_type=_CSV)
