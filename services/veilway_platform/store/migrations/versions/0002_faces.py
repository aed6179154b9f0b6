"""The tables of face login."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "face_models",
        _tenant("face_models"),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("mean", sa.JSON(), nullable=False),
        sa.Column("radius", sa.Double(), nullable=False),
        sa.Column("threshold", sa.Integer(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "name", name="face_models_pkey"),
    )
    op.create_table(
        "face_policies",
        _tenant("face_policies"),
        sa.Column("policy", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", name="face_policies_pkey"),
    )
    device = sa.ForeignKey("devices.id", name="face_templates_device_fkey", ondelete="CASCADE")
    op.create_table(
        "face_templates",
        sa.Column("id", sa.LargeBinary(), nullable=False),
        _tenant("face_templates"),
        sa.Column("device", sa.String(), device, nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("profile", sa.LargeBinary(), nullable=False),
        sa.Column("threshold", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("attested", sa.Boolean(), nullable=False),
        sa.Column("enrolled_at", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("not_before", sa.BigInteger(), nullable=False),
        sa.Column("last_attempt", sa.LargeBinary()),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("pairs", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="face_templates_pkey"),
        sa.UniqueConstraint("device", "user_id", name="face_templates_device_user_id_key"),
    )
    op.create_index("face_templates_tenant_user_id_idx", "face_templates", ["tenant", "user_id"])


def _tenant(table: str) -> sa.Column[str]:
    parent = sa.ForeignKey("tenants.name", name=f"{table}_tenant_fkey", ondelete="CASCADE")
    return sa.Column("tenant", sa.String(), parent, nullable=False)
