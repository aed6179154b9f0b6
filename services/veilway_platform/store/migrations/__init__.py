"""Alembic migrations, which `Database.migrate` runs."""
