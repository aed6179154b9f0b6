"""Devices. Everything else knows one only by a random id, which is never given out again."""

import secrets

from sqlalchemy import select

from veilway_platform.jobs import Device
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import devices, owned


class Devices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ensure(self, tenant: str, name: str) -> Device:
        """The tenant's device called `name`, which is made on first sight."""
        query = select(devices.c.id).where(owned(devices, tenant), devices.c.name == name)
        insert = self._database.insert(devices).on_conflict_do_nothing()
        while True:
            with self._database.read() as connection:
                if device_id := connection.scalar(query):
                    return Device(tenant, device_id)
            with self._database.write() as connection:
                row = {"id": secrets.token_hex(16), "tenant": tenant, "name": name}
                connection.execute(insert, row)

    def require(self, device: Device) -> None:
        """A token outlives its device, so a route that touches no ledger entry must check this."""
        query = select(devices.c.id).where(owned(devices, device.tenant), devices.c.id == device.id)
        with self._database.read() as connection:
            if connection.scalar(query) is None:
                raise ProblemError(Code.UNAUTHENTICATED, "the device has been deleted")

    def delete(self, tenant: str, name: str) -> None:
        removal = devices.delete().where(owned(devices, tenant), devices.c.name == name)
        with self._database.write() as connection:
            if not connection.execute(removal).rowcount:
                raise ProblemError(Code.NOT_FOUND, "there is no such device")
