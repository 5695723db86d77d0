"""The SQLite index, and what a process caches of it.

Hooks open a store without searching it, so the modules that need numpy are imported on first use.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memlake.records import Actor, Filter
from memlake.store.protocol import Match, Vector
from memlake.store.sqlite import index_schema
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.sqlite.copies import EPOCH
from memlake.store.tables.state import State

if TYPE_CHECKING:
    from memlake.store.sqlite.keywords import KeywordCache, Keywords
    from memlake.store.sqlite.scan import Scan
    from memlake.store.sqlite.vectors import BlockCache, LooseCache


class Recent:
    """The caches that assume ids are never reused, which a rollback or a restore makes untrue."""

    def __init__(self, epoch: str | None) -> None:
        self.epoch = epoch
        self.keywords: KeywordCache | None = None
        self.loose: LooseCache = {}


class VectorCache:
    """What one process keeps between searches. Each part catches up with the store when it is used."""

    def __init__(self, store: Path) -> None:
        self.blocks: BlockCache = {}
        self._recent: Recent | None = None

    def recent(self, db: SQLiteConnection) -> Recent:
        recent, epoch = self._recent, State(db).get(EPOCH)
        if recent is None or recent.epoch != epoch:
            recent = self._recent = Recent(epoch)
        return recent

    def forget(self) -> None:
        """Call this before a rollback: searches inside the transaction may have cached what it wrote."""
        self._recent = None


class SQLiteIndex:
    def __init__(self, db: SQLiteConnection, cache: VectorCache) -> None:
        self._db = db
        self._cache = cache
        self._searched: Keywords | None = None
        self._scanned: dict[object, Scan] = {}

    def match(self, terms: Sequence[str], actor: Actor, where: Filter, limit: int) -> list[Match]:
        return self._keywords().match(terms, actor, where, limit) if terms and limit > 0 else []

    def frequencies(self, terms: Sequence[str]) -> tuple[int, dict[str, int]]:
        keywords = self._keywords()
        return keywords.totals.passages, {term: keywords.frequency(term) for term in terms}

    def nearest(self, vector: Vector, model: str, actor: Actor, where: Filter, limit: int) -> list[Match]:
        return self._scan(vector, model).nearest(self._db, actor, where, limit) if limit > 0 else []

    def vectors(self, passages: Sequence[int], model: str) -> dict[int, Vector]:
        from memlake.store.sqlite import vectors

        return vectors.get(self._db, passages, model)

    def put_vectors(self, vectors: Sequence[tuple[int, Vector]], model: str) -> None:
        from memlake.store.sqlite.vectors import put

        put(self._db, vectors, model)

    def clear(self) -> None:
        index_schema.recreate(self._db)
        self._cache.forget()

    def problems(self) -> list[str]:
        from memlake.store.sqlite.vectors import check_blocks

        try:
            index_schema.check(self._db)
            check_blocks(self._db)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise
            return [f"The search index is damaged ({error}). Run `memlake reindex`."]
        return []

    def scrub(self) -> None:
        """FTS5 keeps deleted rows' words until its segments are merged, and blocks keep their vectors."""
        from memlake.store.sqlite.vectors import repack

        self._db.execute("SAVEPOINT scrub")
        self._db.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
        repack(self._db, removed_share=0)
        self._db.execute("RELEASE scrub")
        self._cache.forget()

    def _scan(self, query: Vector, model: str) -> Scan:
        """One search asks with one vector under several filters, so the last scan is kept."""
        from memlake.store.sqlite import scan, vectors

        asked = query.tobytes(), model, index_schema.read_totals(self._db)
        if asked not in self._scanned:
            space = vectors.Space(model, len(query))
            blocks = vectors.load_blocks(self._db, self._cache.blocks, space)
            loose = vectors.load_loose(self._db, self._cache.recent(self._db).loose, space)
            self._scanned = {asked: scan.Scan(query, blocks, loose)}
        return self._scanned[asked]

    def _keywords(self) -> Keywords:
        from memlake.store.sqlite.keywords import KeywordCache, Keywords

        totals = index_schema.read_totals(self._db)
        if self._searched is None or self._searched.totals != totals:
            recent = self._cache.recent(self._db)
            recent.keywords = recent.keywords or KeywordCache()
            self._searched = Keywords(self._db, recent.keywords, totals)
        return self._searched
