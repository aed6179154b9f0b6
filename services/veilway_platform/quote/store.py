"""The sums that devices report. A row names no device, and no time but the day."""

import time
from datetime import date, timedelta

from sqlalchemy import func, select

from veilway_platform.quote.documents import ReportTotal
from veilway_platform.store.database import Database
from veilway_platform.store.schema import DAY, owned, reports


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, tenant: str, report_id: bytes, measure: str, value: int | None) -> None:
        """A repeat is counted once. A sum that made no sense is None, and takes as long to
        store."""
        row = {"id": report_id, "tenant": tenant, "measure": measure, "value": value}
        insert = self._database.insert(reports).values(**row, day=int(time.time()) // DAY)
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_nothing())

    def totals(self, tenant: str) -> list[ReportTotal]:
        groups = reports.c["day", "measure"]
        query = select(
            reports.c.day,
            reports.c.measure,
            func.count(reports.c.value),
            func.coalesce(func.sum(reports.c.value), 0),
        ).where(owned(reports, tenant))
        with self._database.read() as connection:
            rows = connection.execute(query.group_by(*groups).order_by(*groups)).all()
        return [
            ReportTotal(
                day=date(1970, 1, 1) + timedelta(day), measure=measure, reports=count, total=total
            )
            for day, measure, count, total in rows
        ]
