"""The guests of sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    entry = sa.ForeignKey("entries.id", name="sessions_id_fkey", ondelete="CASCADE")
    op.create_table(
        "sessions",
        sa.Column("id", sa.LargeBinary(), entry, nullable=False),
        sa.Column("guest", sa.String(), nullable=False),
        sa.Column("guest_key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="sessions_pkey"),
    )
