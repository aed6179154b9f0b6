"""The protocol by which each tenant's devices enrol faces."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    protocol = sa.Column("protocol", sa.String(), nullable=False, server_default="ot")
    op.add_column("face_policies", protocol)
    # These tenants' attesters may still run release 1, which cannot make a template for OT.
    policies = sa.table("face_policies", sa.column("policy", sa.JSON()), sa.column("protocol"))
    has_attester = policies.c.policy["attestation_key"].as_string().is_not(None)
    op.execute(policies.update().where(has_attester).values(protocol="jl-cf"))
