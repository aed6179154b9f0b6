"""The tables of providers, reports and statistics."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "providers",
        _tenant("providers"),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("digits", sa.Integer(), nullable=False),
        sa.Column("encryption_key", sa.String(), nullable=False),
        sa.Column("signing_key", sa.String(), nullable=False),
        sa.Column("published_at", sa.BigInteger(), nullable=False),
        sa.Column("catalogue", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "name", name="providers_pkey"),
    )
    op.create_table(
        "reports",
        sa.Column("id", sa.LargeBinary(), nullable=False),
        _tenant("reports"),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("measure", sa.String(), nullable=False),
        sa.Column("value", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="reports_pkey"),
    )
    op.create_table(
        "rounds",
        sa.Column("id", sa.String(), nullable=False),
        _tenant("rounds"),
        sa.Column("opened_at", sa.BigInteger(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("failure", sa.String()),
        sa.Column("result", sa.JSON()),
        sa.PrimaryKeyConstraint("id", name="rounds_pkey"),
    )
    for table in ("reports", "rounds"):
        op.create_index(f"{table}_tenant_idx", table, ["tenant"])


def _tenant(table: str) -> sa.Column[str]:
    parent = sa.ForeignKey("tenants.name", name=f"{table}_tenant_fkey", ondelete="CASCADE")
    return sa.Column("tenant", sa.String(), parent, nullable=False)
