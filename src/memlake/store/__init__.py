"""The Store protocol and its SQLite and PostgreSQL implementations."""

from __future__ import annotations

from pathlib import Path

from memlake.errors import ConfigError
from memlake.store.protocol import Index, Match, Store
from memlake.store.tables.passages import Passage
from memlake.store.transaction import Transaction

__all__ = ["Index", "Match", "Passage", "Store", "Transaction", "open_store"]


def open_store(location: str, *, lock_timeout: float = 30) -> Store:
    """Open the store at a path or PostgreSQL URL, creating or migrating it if need be."""
    scheme, separator, _ = location.partition("://")
    if not separator:
        from memlake.store.sqlite.store import SQLiteStore

        return SQLiteStore(Path(location), lock_timeout)
    if scheme not in ("postgresql", "postgres"):
        raise ConfigError(f"A store is a file path, a postgresql:// URL or a server's URL, not {scheme}://.")
    try:
        from memlake.store.postgres.store import PostgresStore
    except ModuleNotFoundError as error:
        raise ConfigError("PostgreSQL needs memlake's `postgres` extra. Install memlake with it.") from error
    return PostgresStore(location, lock_timeout)
