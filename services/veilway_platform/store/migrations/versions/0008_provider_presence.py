"""When each provider's node was last heard."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("providers", sa.Column("heard_at", sa.BigInteger()))
