"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "epoch",
        sa.Column("singleton", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.LargeBinary(), nullable=False),
        sa.Column("lineage", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("singleton", name="epoch_pkey"),
    )
    op.create_table(
        "tenants",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("issuer", sa.String(), nullable=True),
        sa.Column("audience", sa.String(), nullable=True),
        sa.Column("jwks_url", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("name", name="tenants_pkey"),
        sa.UniqueConstraint("issuer", "audience", name="tenants_issuer_audience_key"),
    )
    op.create_table(
        "api_keys",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("scopes", sa.String(), nullable=False),
        sa.Column("provider", sa.String(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="api_keys_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant", "name", name="api_keys_pkey"),
        sa.UniqueConstraint("digest", name="api_keys_digest_key"),
    )
    op.create_table(
        "devices",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="devices_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="devices_pkey"),
        sa.UniqueConstraint("tenant", "name", name="devices_tenant_name_key"),
    )
    op.create_table(
        "usage_days",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("phase", sa.String(), nullable=False),
        sa.Column("transactions", sa.BigInteger(), nullable=False),
        sa.Column("bytes_in", sa.BigInteger(), nullable=False),
        sa.Column("bytes_out", sa.BigInteger(), nullable=False),
        sa.Column("cpu_seconds", sa.Double(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="usage_days_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant", "day", "kind", "phase", name="usage_days_pkey"),
    )
    op.create_table(
        "usage_jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("phase", sa.String(), nullable=False),
        sa.Column("transactions", sa.BigInteger(), nullable=False),
        sa.Column("bytes_in", sa.BigInteger(), nullable=False),
        sa.Column("bytes_out", sa.BigInteger(), nullable=False),
        sa.Column("cpu_seconds", sa.Double(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="usage_jobs_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="usage_jobs_pkey"),
    )
    op.create_index("usage_jobs_recorded_at_idx", "usage_jobs", ["recorded_at"], unique=False)
    op.create_table(
        "venues",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("units", sa.String(), nullable=False),
        sa.Column("reference_points", sa.Integer(), nullable=False),
        sa.Column("access_points", sa.Integer(), nullable=False),
        sa.Column("neighbours", sa.Integer(), nullable=False),
        sa.Column("fixes_per_device", sa.Integer(), nullable=True),
        sa.Column("fixes_per_venue", sa.Integer(), nullable=True),
        sa.Column("layout", sa.LargeBinary(), nullable=False),
        sa.Column("signals", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="venues_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant", "name", name="venues_pkey"),
    )
    op.create_table(
        "demands",
        sa.Column("device", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("prepared_at", sa.BigInteger(), nullable=False),
        sa.Column("refills", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["device"], ["devices.id"], name="demands_device_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("device", "kind", name="demands_pkey"),
    )
    op.create_index("demands_prepared_at_idx", "demands", ["prepared_at"], unique=False)
    op.create_table(
        "entries",
        sa.Column("id", sa.LargeBinary(), nullable=False),
        sa.Column("device", sa.String(), nullable=False),
        sa.Column("origin", sa.LargeBinary(), nullable=True),
        sa.Column("epoch", sa.LargeBinary(), nullable=False),
        sa.Column("mode", sa.String(), nullable=False),
        sa.Column("version", sa.LargeBinary(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("burned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["device"], ["devices.id"], name="entries_device_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="entries_pkey"),
        sa.UniqueConstraint("origin", name="entries_origin_key"),
    )
    op.create_index("entries_device_idx", "entries", ["device"], unique=False)
    op.create_index("entries_expires_at_idx", "entries", ["expires_at"], unique=False)
    op.create_table(
        "quotas",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("device", sa.String(), nullable=True),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["device"], ["devices.id"], name="quotas_device_fkey", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["tenant"], ["tenants.name"], name="quotas_tenant_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant", "name", "day", name="quotas_pkey"),
    )
    op.create_index("quotas_day_idx", "quotas", ["day"], unique=False)
    op.create_index("quotas_device_idx", "quotas", ["device"], unique=False)
    op.create_table(
        "claims",
        sa.Column("entry", sa.LargeBinary(), nullable=False),
        sa.Column("step", sa.String(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("reply", sa.LargeBinary(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entry"], ["entries.id"], name="claims_entry_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry", "step", name="claims_pkey"),
    )
    # No database has an empty lineage, so the first claim records the real one.
    first_epoch = sa.text("INSERT INTO epoch (singleton, id, lineage) VALUES (1, :id, '')")
    op.execute(first_epoch.bindparams(id=secrets.token_bytes(16)))
