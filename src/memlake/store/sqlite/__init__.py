"""The store for one person: a SQLite file in WAL mode."""
