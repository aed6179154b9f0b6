"""The tables. Each row hangs from a tenant or a device, so deleting either erases its data.

Times are Unix seconds, and days are those divided by 86,400.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

DAY = 86_400

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
    }
)


def owned(table: Table, tenant: str) -> ColumnElement[bool]:
    """Narrows a query to one tenant's rows."""
    return table.c.tenant == tenant


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _tenant(**options: Any) -> Column[str]:
    parent = ForeignKey("tenants.name", ondelete="CASCADE")
    return Column("tenant", String, parent, nullable=False, **options)


def _device(**options: Any) -> Column[str]:
    return Column("device", String, ForeignKey("devices.id", ondelete="CASCADE"), **options)


def _entry(name: str, **options: Any) -> Column[bytes]:
    return Column(name, LargeBinary, ForeignKey("entries.id", ondelete="CASCADE"), **options)


def _of_venue() -> list[SchemaItem]:
    """The key of a row that goes when its venue does, whichever release deletes that."""
    return [
        Column("tenant", String, primary_key=True),
        Column("venue", String, primary_key=True),
        ForeignKeyConstraint(
            ["tenant", "venue"], ["venues.tenant", "venues.name"], ondelete="CASCADE"
        ),
    ]


def _amounts() -> list[Column[Any]]:
    counts = [_required(name, BigInteger) for name in ("transactions", "bytes_in", "bytes_out")]
    return [*counts, _required("cpu_seconds", Double), _required("cost", Double)]


tenants = Table(
    "tenants",
    metadata,
    Column("name", String, primary_key=True),
    _required("created_at", BigInteger),
    Column("issuer", String),
    Column("audience", String),
    Column("jwks_url", String),
    UniqueConstraint("issuer", "audience"),
)

api_keys = Table(
    "api_keys",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    _required("digest", LargeBinary, unique=True),
    _required("scopes", String),
    Column("provider", String),
    _required("created_at", BigInteger),
)

devices = Table(
    "devices",
    metadata,
    Column("id", String, primary_key=True),
    _tenant(),
    _required("name", String),
    UniqueConstraint("tenant", "name"),
)

epoch = Table(
    "epoch",
    metadata,
    Column("singleton", Integer, primary_key=True, autoincrement=False),
    _required("id", LargeBinary),
    _required("lineage", String),
)

entries = Table(
    "entries",
    metadata,
    Column("id", LargeBinary, primary_key=True),
    _device(nullable=False, index=True),
    # The hash of the request that the entry was issued to, so that a repeat finds the same entry.
    Column("origin", LargeBinary, unique=True),
    _required("epoch", LargeBinary),
    _required("mode", String),
    _required("version", LargeBinary),
    _required("terms", LargeBinary),
    _required("expires_at", BigInteger, index=True),
    _required("burned", Boolean),
)

claims = Table(
    "claims",
    metadata,
    _entry("entry", primary_key=True),
    Column("step", String, primary_key=True),
    _required("request", LargeBinary),
    Column("reply", LargeBinary),
    _required("attempts", Integer),
)

links = Table(
    "links",
    metadata,
    _entry("id", primary_key=True),
    # The last transfer that was let in, and whether it has passed its check.
    _required("number", BigInteger),
    _required("request", LargeBinary),
    _required("passed", Boolean),
    # The sealed keys of the last transfer that has passed.
    _required("keys_number", BigInteger),
    _required("sealed_keys", LargeBinary),
)

quotas = Table(
    "quotas",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    Column("day", Integer, primary_key=True, index=True),
    _device(index=True),
    _required("used", BigInteger),
)

demands = Table(
    "demands",
    metadata,
    _device(primary_key=True),
    Column("kind", String, primary_key=True),
    _required("terms", LargeBinary),
    _required("size", Integer),
    _required("prepared_at", BigInteger, index=True),
    _required("refills", Integer),
)

# A row per job, so that a redelivered one is counted once. Old rows move into `usage_days`.
usage_jobs = Table(
    "usage_jobs",
    metadata,
    Column("id", String, primary_key=True),
    _tenant(),
    _required("recorded_at", BigInteger, index=True),
    _required("kind", String),
    _required("phase", String),
    *_amounts(),
)

usage_days = Table(
    "usage_days",
    metadata,
    _tenant(primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("phase", String, primary_key=True),
    *_amounts(),
)

venues = Table(
    "venues",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    _required("version", LargeBinary),
    _required("digest", LargeBinary),
    _required("updated_at", BigInteger),
    _required("units", String),
    _required("reference_points", Integer),
    _required("access_points", Integer),
    _required("neighbours", Integer),
    Column("fixes_per_device", Integer),
    Column("fixes_per_venue", Integer),
    _required("layout", LargeBinary),
    _required("signals", LargeBinary),
    # A pod of release 1 replaces a map and leaves these, so they count only for this version.
    Column("tiled_version", LargeBinary),
    Column("directory", LargeBinary),
    Column("tiles", LargeBinary),
)

# The map that a venue can go back to. These columns are those of `venues`.
previous_maps = Table(
    "previous_maps",
    metadata,
    *_of_venue(),
    _required("version", LargeBinary),
    _required("digest", LargeBinary),
    _required("updated_at", BigInteger),
    _required("units", String),
    _required("reference_points", Integer),
    _required("access_points", Integer),
    _required("neighbours", Integer),
    _required("layout", LargeBinary),
    _required("signals", LargeBinary),
    Column("tiled_version", LargeBinary),
    Column("directory", LargeBinary),
    Column("tiles", LargeBinary),
)

# Keeping a survey changes the version too, so a row may have nothing else.
sites = Table(
    "sites",
    metadata,
    *_of_venue(),
    _required("version", String),
    Column("plans_digest", String),
    # JSON, ready to send: the first two to devices, and the last to operators.
    Column("floors", LargeBinary),
    Column("plans", LargeBinary),
    Column("document", LargeBinary),
)

surveys = Table(
    "surveys",
    metadata,
    *_of_venue(),
    Column("map_version", LargeBinary, primary_key=True),
    Column("expected_error_m", Double),
    Column("radius", LargeBinary),
    _required("options", LargeBinary),
    Column("scans", LargeBinary),
)

# Each device's one open ticket for a venue.
tickets = Table(
    "tickets",
    metadata,
    _device(primary_key=True),
    Column("venue", String, primary_key=True),
    _entry("entry", nullable=False, index=True),
)

face_models = Table(
    "face_models",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    _required("mean", JSON),
    _required("radius", Double),
    _required("threshold", Integer),
    _required("updated_at", BigInteger),
)

face_policies = Table(
    "face_policies",
    metadata,
    _tenant(primary_key=True),
    _required("policy", JSON),
    # Release 1's pods would refuse a policy that has this in it.
    Column("protocol", String, nullable=False, server_default="ot"),
)

face_templates = Table(
    "face_templates",
    metadata,
    Column("id", LargeBinary, primary_key=True),
    _tenant(),
    _device(nullable=False),
    _required("user_id", String),
    _required("model", String),
    _required("digest", LargeBinary),
    _required("profile", LargeBinary),
    _required("threshold", Integer),
    _required("size", Integer),
    _required("attested", Boolean),
    _required("enrolled_at", BigInteger),
    _required("attempts", Integer),
    _required("not_before", BigInteger),
    Column("last_attempt", LargeBinary),
    _required("key", LargeBinary),
    # By OT, the seed of the platform's share.
    _required("pairs", LargeBinary),
    UniqueConstraint("device", "user_id"),
    Index(None, "tenant", "user_id"),
)

providers = Table(
    "providers",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    _required("currency", String),
    _required("digits", Integer),
    _required("encryption_key", String),
    _required("signing_key", String),
    _required("published_at", BigInteger),
    _required("catalogue", LargeBinary),
    Column("heard_at", BigInteger),
)

# A provider that has a row here is listed with these keys, whatever its profile says.
provider_keys = Table(
    "provider_keys",
    metadata,
    _tenant(primary_key=True),
    Column("name", String, primary_key=True),
    _required("encryption_key", String),
    _required("signing_key", String),
    _required("certificate", String),
)

reports = Table(
    "reports",
    metadata,
    Column("id", LargeBinary, primary_key=True),
    _tenant(index=True),
    _required("day", Integer),
    _required("measure", String),
    Column("value", BigInteger),
)

rounds = Table(
    "rounds",
    metadata,
    Column("id", String, primary_key=True),
    _tenant(index=True),
    _required("opened_at", BigInteger),
    _required("terms", JSON),
    Column("failure", String),
    Column("result", JSON),
)

sessions = Table(
    "sessions",
    metadata,
    _entry("id", primary_key=True),
    _required("guest", String),
    _required("guest_key", LargeBinary),
)
