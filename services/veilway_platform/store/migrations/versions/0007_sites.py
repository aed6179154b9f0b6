"""Venues' previous maps, sites and kept surveys."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0007"
down_revision = "0006"


def _create_for_venues(table: str, *columns: SchemaItem, key: tuple[str, ...] = ()) -> None:
    op.create_table(
        table,
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("venue", sa.String(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("tenant", "venue", *key, name=f"{table}_pkey"),
        sa.ForeignKeyConstraint(
            ["tenant", "venue"],
            ["venues.tenant", "venues.name"],
            name=f"{table}_tenant_fkey",
            ondelete="CASCADE",
        ),
    )


def upgrade() -> None:
    _create_for_venues(
        "previous_maps",
        sa.Column("version", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("units", sa.String(), nullable=False),
        sa.Column("reference_points", sa.Integer(), nullable=False),
        sa.Column("access_points", sa.Integer(), nullable=False),
        sa.Column("neighbours", sa.Integer(), nullable=False),
        sa.Column("layout", sa.LargeBinary(), nullable=False),
        sa.Column("signals", sa.LargeBinary(), nullable=False),
        sa.Column("tiled_version", sa.LargeBinary()),
        sa.Column("directory", sa.LargeBinary()),
        sa.Column("tiles", sa.LargeBinary()),
    )
    _create_for_venues(
        "sites",
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("plans_digest", sa.String()),
        sa.Column("floors", sa.LargeBinary()),
        sa.Column("plans", sa.LargeBinary()),
        sa.Column("document", sa.LargeBinary()),
    )
    _create_for_venues(
        "surveys",
        sa.Column("map_version", sa.LargeBinary(), nullable=False),
        sa.Column("expected_error_m", sa.Double()),
        sa.Column("radius", sa.LargeBinary()),
        sa.Column("options", sa.LargeBinary(), nullable=False),
        sa.Column("scans", sa.LargeBinary()),
        key=("map_version",),
    )
