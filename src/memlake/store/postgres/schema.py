"""Creating and migrating memlake's schema in a PostgreSQL database."""

from __future__ import annotations

import psycopg

from memlake.errors import StoreError
from memlake.store import migrations
from memlake.store.postgres.connection import PostgresConnection
from memlake.store.postgres.index import PostgresIndex

# A schema of our own, so that the database can be shared with other programs. pgvector may be in any other.
# Naming pg_catalog puts it behind ours, for the sake of _SUBSTR.
USE_SCHEMA = """SELECT set_config('search_path', concat_ws(', ',
    'memlake',
    CASE WHEN current_setting('server_encoding') = 'SQL_ASCII' THEN 'pg_catalog' END,
    nullif(current_setting('search_path'), ''),
    (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector')
), false)"""
FORMAT = "SELECT number FROM memlake.format"
_OLDEST_PGVECTOR = (0, 8)  # for iterative index scans
# SQL_ASCII, which initdb chooses under the C locale, holds UTF-8 but counts bytes. We count characters.
_SUBSTR = r"""CREATE OR REPLACE FUNCTION memlake.substr(text, integer, integer) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE WHEN $1 !~ '[\x80-\xff]' THEN pg_catalog.substr($1, $2, $3) ELSE array_to_string(ARRAY(
        SELECT m[1] FROM regexp_matches($1, '[^\x80-\xbf][\x80-\xbf]*', 'g') m OFFSET $2 - 1 LIMIT $3
    ), '') END
$$"""


def prepare(db: PostgresConnection, location: str) -> None:
    """Bring the schema up to date. Of several servers that start at once, one does it."""
    db.execute(USE_SCHEMA)
    if migrations.is_outdated(_format(db, location)):
        _migrate(db, location)
    counts_bytes = db.raw.info.parameter_status("server_encoding") == "SQL_ASCII"
    if counts_bytes and db.value("SELECT to_regproc('memlake.substr') IS NULL"):
        with db.raw.transaction():
            db.lock("schema")
            db.execute(_SUBSTR)


def _migrate(db: PostgresConnection, location: str) -> None:
    with db.raw.transaction():
        db.lock("schema")
        found = _format(db, location)
        if found == 0:
            _require_pgvector(db, location)
            db.execute("CREATE SCHEMA IF NOT EXISTS memlake")
            db.execute("CREATE TABLE memlake.format AS SELECT 0 AS number")
        db.execute("UPDATE memlake.format SET number = ?", [migrations.migrate(db, found)])
        if found == 0:
            PostgresIndex(db).clear()


def _format(db: PostgresConnection, location: str) -> int:
    exists = db.value("SELECT 1 FROM pg_tables WHERE schemaname = 'memlake' AND tablename = 'format'")
    found: int = db.value(FORMAT) if exists else 0
    migrations.refuse_newer(found, location)
    return found


def _require_pgvector(db: PostgresConnection, location: str) -> None:
    try:
        db.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (
        psycopg.NotSupportedError,
        psycopg.errors.UndefinedFile,
        psycopg.errors.InsufficientPrivilege,
    ) as error:
        raise StoreError(
            f"{location} lacks the pgvector extension ({error.diag.message_primary}). Install pgvector on "
            "the server, and have a superuser run `CREATE EXTENSION vector` in this database."
        ) from error
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise StoreError(f"{location} has pgvector {version}, and memlake needs 0.8 or newer.")
