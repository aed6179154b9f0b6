"""What must last, in SQLite or PostgreSQL."""
