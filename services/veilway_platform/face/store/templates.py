"""Encrypted templates, one for each user and device, and the attempts on them.

A method that takes a connection belongs in a transaction of the claim that allows it.
"""

import secrets
import time
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, case, literal, select
from veilway_core import face

from veilway_platform.face.documents import Calibration, Policy, Template
from veilway_platform.jobs import Device
from veilway_platform.problems import Code, ProblemError
from veilway_platform.store.database import Database
from veilway_platform.store.schema import DAY, devices, face_templates, owned

_table = face_templates
_FRESH = {"attempts": 0, "not_before": 0, "last_attempt": None}


@dataclass(frozen=True)
class Enrolled:
    """What each step of a login checks."""

    id: bytes
    """Drawn anew when the template is replaced."""
    profile: bytes
    threshold: int
    size: int
    key: bytes = field(repr=False)


class Templates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, device: Device, user: str) -> Enrolled:
        query = select(*_table.c[tuple(Enrolled.__dataclass_fields__)]).where(_of(device, user))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise ProblemError(Code.NOT_ENROLLED)
        return Enrolled(*row)

    def pairs(self, enrolled: Enrolled) -> bytes:
        with self._database.read() as connection:
            pairs: bytes | None = connection.scalar(select(_table.c.pairs).where(_is(enrolled)))
        if pairs is None:
            raise ProblemError(Code.VOID_ENTRY, "the template has just been replaced or deleted")
        return pairs

    def put(
        self,
        connection: Connection,
        device: Device,
        user: str,
        enrolment: face.Enrolment,
        calibration: Calibration,
        *,
        attested: bool,
    ) -> None:
        values = {
            "id": secrets.token_bytes(16),
            "model": enrolment.model,
            "digest": enrolment.digest,
            "profile": enrolment.profile,
            "threshold": calibration.threshold,
            "size": len(calibration.mean),
            "key": enrolment.key,
            "pairs": enrolment.template,
            "attested": attested,
            "enrolled_at": int(time.time()),
            **_FRESH,
        }
        insert = self._database.insert(_table).values(
            tenant=device.tenant, device=device.id, user_id=user, **values
        )
        connection.execute(
            insert.on_conflict_do_update(index_elements=["device", "user_id"], set_=values)
        )

    def remove(self, connection: Connection, device: Device, user: str) -> None:
        connection.execute(_table.delete().where(_of(device, user)))

    def unlock(self, connection: Connection, device: Device, user: str) -> None:
        if not connection.execute(_table.update().where(_of(device, user)).values(_FRESH)).rowcount:
            raise ProblemError(Code.NOT_ENROLLED)

    def count(
        self, connection: Connection, enrolled: Enrolled, entry: bytes, policy: Policy
    ) -> None:
        """Counts an attempt, or refuses it. The row's lock makes parallel attempts take turns."""
        update = _table.update().where(_is(enrolled))
        counted = update.values(attempts=_table.c.attempts + 1, last_attempt=entry)
        row = connection.execute(counted.returning(_table.c.attempts, _table.c.not_before)).first()
        now = int(time.time())
        if row is None:
            raise ProblemError(Code.VOID_ENTRY, "the template has just been replaced or deleted")
        if row.attempts > policy.lockout_attempts:
            raise ProblemError(Code.LOCKED_OUT)
        if row.not_before > now:
            raise ProblemError(Code.TOO_SOON, retry_after=row.not_before - now)
        if (doublings := row.attempts - policy.free_attempts) >= 0 and policy.back_off_seconds:
            wait = min(policy.back_off_seconds << doublings, DAY)
            connection.execute(update.values(not_before=now + 1 + wait))

    def conclude(
        self, connection: Connection, enrolled: Enrolled, entry: bytes, accepted: bool
    ) -> None:
        """If `accepted`, forgets the attempts up to `entry`, unless another has been issued since.

        Either verdict clears `last_attempt`. SQLite is quicker over a row that stays as it is,
        which would show a rejection.
        """
        values = {
            name: case((literal(accepted), _FRESH[name]), else_=_table.c[name])
            for name in ("attempts", "not_before")
        }
        update = _table.update().where(_is(enrolled), _table.c.last_attempt == entry)
        connection.execute(update.values(**values, last_attempt=None))

    def of_user(self, tenant: str, user: str) -> list[Template]:
        columns = _table.c["model", "threshold", "attested", "enrolled_at", "attempts"]
        query = select(devices.c.name.label("device"), *columns).join(_table)
        query = query.where(_belongs(tenant, user)).order_by(devices.c.name)
        with self._database.read() as connection:
            rows = connection.execute(query).mappings()
            return [Template.model_validate({**row, "user": user}) for row in rows]

    def delete(self, tenant: str, user: str, device_name: str | None) -> None:
        removal = _table.delete().where(_belongs(tenant, user))
        if device_name is not None:
            named = select(devices.c.id).where(
                owned(devices, tenant), devices.c.name == device_name
            )
            removal = removal.where(_table.c.device.in_(named))
        with self._database.write() as connection:
            if not connection.execute(removal).rowcount:
                raise ProblemError(Code.NOT_FOUND, "there is no such template")


def _belongs(tenant: str, user: str) -> ColumnElement[bool]:
    return owned(_table, tenant) & (_table.c.user_id == user)


def _of(device: Device, user: str) -> ColumnElement[bool]:
    return _belongs(device.tenant, user) & (_table.c.device == device.id)


def _is(enrolled: Enrolled) -> ColumnElement[bool]:
    return _table.c.id == enrolled.id
