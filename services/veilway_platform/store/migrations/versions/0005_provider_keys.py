"""Providers' certified keys."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    tenant = sa.ForeignKey("tenants.name", name="provider_keys_tenant_fkey", ondelete="CASCADE")
    op.create_table(
        "provider_keys",
        sa.Column("tenant", sa.String(), tenant, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("encryption_key", sa.String(), nullable=False),
        sa.Column("signing_key", sa.String(), nullable=False),
        sa.Column("certificate", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "name", name="provider_keys_pkey"),
    )
