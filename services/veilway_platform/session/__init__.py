"""Sessions between two devices, for `meet`, `contacts`, `match` and any circuit."""
