"""The steps of a quote for devices, and reports for operators."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from veilway_platform.documents import Scope
from veilway_platform.quote.documents import ReportTotal
from veilway_platform.quote.steps import FOLLOWING, PLANNING, REPORT

from veilway_gateway import jobs
from veilway_gateway.access import platform_of, tenant_with
from veilway_gateway.plans import carry_out_plans

router = APIRouter(tags=["quote"])

_Tenant = Annotated[str, Depends(tenant_with(Scope.PROVIDERS))]

for _step in PLANNING:
    jobs.add_step(router, _step, submit=carry_out_plans(FOLLOWING))
jobs.add_step(router, REPORT)


@router.get("/reports")
def list_reports(request: Request, tenant: _Tenant) -> list[ReportTotal]:
    return platform_of(request).store.reports.totals(tenant)
