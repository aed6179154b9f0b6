"""Links, venues' tiles, and open tickets."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for column in ("tiled_version", "directory", "tiles"):
        op.add_column("venues", sa.Column(column, sa.LargeBinary()))

    entry = sa.ForeignKey("entries.id", name="links_id_fkey", ondelete="CASCADE")
    op.create_table(
        "links",
        sa.Column("id", sa.LargeBinary(), entry, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("keys_number", sa.BigInteger(), nullable=False),
        sa.Column("sealed_keys", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="links_pkey"),
    )

    device = sa.ForeignKey("devices.id", name="tickets_device_fkey", ondelete="CASCADE")
    entry = sa.ForeignKey("entries.id", name="tickets_entry_fkey", ondelete="CASCADE")
    op.create_table(
        "tickets",
        sa.Column("device", sa.String(), device, nullable=False),
        sa.Column("venue", sa.String(), nullable=False),
        sa.Column("entry", sa.LargeBinary(), entry, nullable=False),
        sa.PrimaryKeyConstraint("device", "venue", name="tickets_pkey"),
    )
    op.create_index("tickets_entry_idx", "tickets", ["entry"])
