"""Keyword search with FTS5, and an exact scan of vectors held in memory."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path

from memlake.records import Actor, Filter
from memlake.store.protocol import Match, Vector
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.tables.codec import batches, marks
from memlake.store.tables.filters import qualifying

_SCHEMA = (
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        record INTEGER NOT NULL REFERENCES records (seq) ON DELETE CASCADE,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        model TEXT NOT NULL DEFAULT '',
        terms TEXT NOT NULL
    )""",
    "CREATE INDEX passages_by_record ON passages (record)",
    "CREATE INDEX passages_by_model ON passages (model)",
    """CREATE TABLE vectors (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        passage INTEGER NOT NULL UNIQUE REFERENCES passages (id) ON DELETE CASCADE,
        vector BLOB NOT NULL
    )""",
    """CREATE VIRTUAL TABLE keywords USING fts5(
        terms, content=passages, content_rowid=id, tokenize="ascii tokenchars '_+#'"
    )""",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(keywords, row)",
    """CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
        INSERT INTO keywords (rowid, terms) VALUES (new.id, new.terms);
    END""",
    """CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
        INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', old.id, old.terms);
    END""",
)
_SHADOWS = ("keywords_data", "keywords_idx", "keywords_docsize", "keywords_config")


class VectorCache:
    """What one process keeps of a store's vectors between searches."""

    def __init__(self, store: Path) -> None:
        self.lock = threading.Lock()

    def forget(self) -> None:
        """Drop everything, because the store's content was rolled back or replaced."""


class SQLiteIndex:
    def __init__(self, db: SQLiteConnection, cache: VectorCache) -> None:
        self._db = db
        self._cache = cache

    def match(self, terms: Sequence[str], actor: Actor, where: Filter, limit: int) -> list[Match]:
        if not terms:
            return []
        query = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        sql, parameters = qualifying(actor, where, self._db.dialect, indexed=False)
        rows = self._db.rows(
            "SELECT p.id, r.id, -bm25(keywords) AS score FROM keywords"
            " CROSS JOIN passages p ON p.id = keywords.rowid CROSS JOIN records r ON r.seq = p.record"
            f" WHERE keywords MATCH ? AND {sql} ORDER BY score DESC LIMIT ?",
            [query, *parameters, limit],
        )
        return [Match(*row) for row in rows]

    def nearest(self, vector: Vector, model: str, actor: Actor, where: Filter, limit: int) -> list[Match]:
        import numpy as np

        sql, parameters = qualifying(actor, where, self._db.dialect)
        rows = self._db.rows(
            "SELECT p.id, r.id, v.vector FROM records r CROSS JOIN passages p ON p.record = r.seq"
            f" CROSS JOIN vectors v ON v.passage = p.id WHERE +p.model = ? AND {sql}",
            [model, *parameters],
        )
        matrix = np.frombuffer(b"".join(row[2] for row in rows), "<f4").reshape(len(rows), len(vector))
        cosines = matrix @ vector
        return [Match(rows[i][0], rows[i][1], float(cosines[i])) for i in np.argsort(-cosines)[:limit]]

    def frequencies(self, terms: Sequence[str]) -> tuple[int, dict[str, int]]:
        counts = {
            term: self._db.value("SELECT doc FROM vocabulary WHERE term = ?", [term]) or 0 for term in terms
        }
        return self._db.value("SELECT count(*) FROM passages"), counts

    def vectors(self, passages: Sequence[int], model: str) -> dict[int, Vector]:
        import numpy as np

        return {
            passage: np.frombuffer(blob, "<f4")
            for batch in batches(passages)
            for passage, blob in self._db.rows(
                "SELECT p.id, v.vector FROM passages p JOIN vectors v ON v.passage = p.id"
                f" WHERE p.id IN ({marks(batch)}) AND +p.model = ?",
                [*batch, model],
            )
        }

    def put_vectors(self, vectors: Sequence[tuple[int, Vector]], model: str) -> None:
        for passage, vector in vectors:
            if self._db.execute("UPDATE passages SET model = ? WHERE id = ?", [model, passage]):
                self._db.execute(
                    "INSERT OR REPLACE INTO vectors (passage, vector) VALUES (?, ?)",
                    [passage, vector.astype("<f4").tobytes()],
                )

    def clear(self) -> None:
        counters = self._db.rows(
            "SELECT name, seq FROM sqlite_sequence WHERE name IN ('passages', 'vectors')"
        )
        for trigger in ("passage_added", "passage_removed"):
            self._db.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        # DROP TABLE would open the FTS5 table first, which fails if it is damaged.
        self._db.execute("PRAGMA writable_schema = ON")
        self._db.execute("DELETE FROM sqlite_master WHERE name IN ('keywords', 'vocabulary')")
        self._db.execute("PRAGMA writable_schema = RESET")
        for table in (*_SHADOWS, "vectors", "passages"):
            self._db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            self._db.execute(statement)
        self._db.execute_many("INSERT INTO sqlite_sequence VALUES (?, ?)", counters)  # ids are never reused
        self._cache.forget()

    def problems(self) -> list[str]:
        try:
            self._db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise
            return [f"The keyword index is damaged ({error}). Run `memlake reindex`."]
        return []

    def scrub(self) -> None:
        """FTS5 keeps the words of deleted rows until its segments are merged."""
        self._db.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
        self._cache.forget()
