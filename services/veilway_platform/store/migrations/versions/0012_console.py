"""The console's visits and drafts, and the expected error around each reference point."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("surveys", sa.Column("point_errors_m", sa.LargeBinary()))
    key = sa.ForeignKey("api_keys.digest", name="visits_key_fkey", ondelete="CASCADE")
    op.create_table(
        "visits",
        sa.Column("id", sa.LargeBinary(), nullable=False),
        sa.Column("key", sa.LargeBinary(), key),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("notice", sa.JSON()),
        sa.PrimaryKeyConstraint("id", name="visits_pkey"),
    )
    op.create_index("visits_key_idx", "visits", ["key"])
    tenant = sa.ForeignKey("tenants.name", name="drafts_tenant_fkey", ondelete="CASCADE")
    op.create_table(
        "drafts",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), tenant, nullable=False),
        sa.Column("venue", sa.String(), nullable=False),
        sa.Column("old_version", sa.String()),
        sa.Column("form", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("heard_at", sa.BigInteger(), nullable=False),
        sa.Column("progress", sa.Double()),
        sa.Column("report", sa.JSON()),
        *(sa.Column(name, sa.LargeBinary()) for name in ("map", "survey", "site")),
        sa.PrimaryKeyConstraint("id", name="drafts_pkey"),
    )
    op.create_index("drafts_tenant_idx", "drafts", ["tenant"])
