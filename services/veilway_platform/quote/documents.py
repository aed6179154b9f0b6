"""The JSON of reports."""

from datetime import date

from pydantic import BaseModel


class ReportTotal(BaseModel):
    """The reports on one measure on one UTC day. Devices can lie, so bill nothing from them."""

    day: date
    measure: str
    reports: int
    total: int
