"""Keyword search on a GIN index of memlake's own terms, and vector search with pgvector."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate

from pgvector import HalfVector

from memlake.records import Actor, Filter
from memlake.store.postgres.connection import PostgresConnection
from memlake.store.protocol import Match, Vector
from memlake.store.tables.filters import qualifying

_SCHEMA = (
    "DROP TABLE IF EXISTS memlake.vectors, memlake.passages",
    "CREATE SEQUENCE IF NOT EXISTS passage_ids",  # outlives the table, so that ids are never reused
    """CREATE TABLE passages (
        id BIGINT PRIMARY KEY DEFAULT nextval('passage_ids'),
        record BIGINT NOT NULL REFERENCES records (seq) ON DELETE CASCADE,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        model TEXT NOT NULL DEFAULT '',
        terms TEXT NOT NULL,
        words TEXT[] GENERATED ALWAYS AS (string_to_array(terms, ' ')) STORED
    )""",
    "CREATE INDEX passages_by_record ON passages (record)",
    "CREATE INDEX passages_by_model ON passages (model)",
    # Every search reads the whole list of pending entries, so keep it short.
    "CREATE INDEX passages_by_word ON passages USING gin (words) WITH (gin_pending_list_limit = 64)",
    """CREATE TABLE vectors (
        passage BIGINT PRIMARY KEY REFERENCES passages (id) ON DELETE CASCADE,
        embedding halfvec NOT NULL
    )""",
    "ALTER TABLE vectors ALTER embedding SET STORAGE MAIN",
)
_JOINED = "passages p JOIN records r ON r.seq = p.record"
_DEFAULT_DIMENSIONS = 384
_MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit for HNSW
# Up to this many rows, counting, scoring or comparing them all takes a few milliseconds.
_FEW = 5000
# BM25 with its usual k1 = 1.2 and b = 0.75, for passages of about 30 terms. It only picks candidates.
_BM25 = """(
    SELECT sum(weight * n * 2.2 / (n + 0.3 + 0.03 * cardinality(p.words)))
    FROM unnest(?::text[], ?::float8[]) AS query (term, weight),
        cardinality(array_positions(p.words, term)) AS n
)"""


class PostgresIndex:
    def __init__(self, db: PostgresConnection) -> None:
        self._db = db
        self._counts: dict[str, int] = {}  # for this transaction

    def match(self, terms: Sequence[str], actor: Actor, where: Filter, limit: int) -> list[Match]:
        total, counts = self.frequencies(terms)
        present = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
        if not present:
            return []
        weights = [math.log(1 + total / counts[term]) for term in present]
        sql, parameters = qualifying(actor, where, self._db.dialect)
        query = (
            f"SELECT p.id, r.id, {_BM25} AS score FROM {_JOINED}"
            f" WHERE p.words && ?::text[] AND {sql} ORDER BY score DESC, p.id LIMIT ?"
        )
        # The best passages hold a rare term, so the common ones pick candidates only if those run short.
        sums = accumulate(counts[term] for term in present)
        rare = [term for term, holders in zip(present, sums, strict=True) if holders <= _FEW] or present
        rows = self._db.rows(query, [present, weights, rare, *parameters, limit])
        if len(rows) < limit and rare != present:
            rows = self._db.rows(query, [present, weights, present, *parameters, limit])
        return [Match(*row) for row in rows]

    def nearest(self, vector: Vector, model: str, actor: Actor, where: Filter, limit: int) -> list[Match]:
        sql, parameters = qualifying(actor, where, self._db.dialect)
        size = len(vector)
        selection = (
            f"SELECT p.id, r.id, v.embedding::halfvec({size}) <#> ? AS distance"
            f" FROM {_JOINED} JOIN vectors v ON v.passage = p.id"
            f" WHERE vector_dims(v.embedding) = {size} AND p.model = ? AND {sql}"
        )
        values = [HalfVector(vector), model, *parameters, limit]
        rows = []
        if self._db.value(f"SELECT 1 FROM records r WHERE {sql} OFFSET {_FEW} LIMIT 1", parameters):
            self._db.execute("SET LOCAL hnsw.iterative_scan = relaxed_order")
            self._db.execute(f"SET LOCAL hnsw.ef_search = {min(max(2 * limit, 200), 1000)}")
            rows = self._db.rows(f"{selection} ORDER BY distance LIMIT ?", values)
        if len(rows) < limit:  # few rows qualify, or the filtered scan of the HNSW index gave up
            exact = f"WITH every AS MATERIALIZED ({selection}) SELECT * FROM every ORDER BY distance LIMIT ?"
            rows = self._db.rows(exact, values)
        return sorted((Match(id, record, -distance) for id, record, distance in rows), key=lambda m: -m.score)

    def frequencies(self, terms: Sequence[str]) -> tuple[int, dict[str, int]]:
        total = self._total()
        if unknown := [term for term in terms if term not in self._counts]:
            holders = f"SELECT 1 FROM passages WHERE words @> ARRAY[term] LIMIT {_FEW}"
            self._counts |= self._count(holders, unknown)
        if common := [term for term in unknown if self._counts[term] == _FEW]:
            latest = f"SELECT words FROM passages ORDER BY id DESC LIMIT {_FEW // 10}"
            sampled = self._count(f"SELECT 1 FROM ({latest}) AS latest WHERE term = ANY(words)", common)
            self._counts |= {
                term: max(_FEW, total * count // (_FEW // 10)) for term, count in sampled.items()
            }
        return total, {term: self._counts[term] for term in terms}

    def vectors(self, passages: Sequence[int], model: str) -> dict[int, Vector]:
        rows = self._db.rows(
            "SELECT p.id, v.embedding FROM passages p JOIN vectors v ON v.passage = p.id"
            " WHERE p.id = ANY(?::bigint[]) AND p.model = ?",
            [list(passages), model],
        )
        return {passage: embedding.to_numpy().astype("float32") for passage, embedding in rows}

    def put_vectors(self, vectors: Sequence[tuple[int, Vector]], model: str) -> None:
        if vectors and (size := len(vectors[0][1])) != _DEFAULT_DIMENSIONS:
            self._index_vectors(size)
        self._db.execute_many(
            "WITH kept AS (UPDATE passages SET model = ? WHERE id = ? RETURNING id) INSERT INTO vectors"
            " SELECT id, ? FROM kept ON CONFLICT (passage) DO UPDATE SET embedding = excluded.embedding",
            [(model, passage, HalfVector(vector)) for passage, vector in sorted(vectors, key=lambda v: v[0])],
        )

    def clear(self) -> None:
        for statement in _SCHEMA:
            self._db.execute(statement)
        self._index_vectors(_DEFAULT_DIMENSIONS)

    def _index_vectors(self, size: int) -> None:
        """An HNSW index takes vectors of one size, so each size in use has its own."""
        name = f"vectors_of_{size}"
        if size > _MOST_INDEXED_DIMENSIONS or self._db.value("SELECT to_regclass(?) IS NOT NULL", [name]):
            return
        self._db.lock(name)
        self._db.execute(
            f"CREATE INDEX IF NOT EXISTS {name} ON vectors"
            f" USING hnsw ((embedding::halfvec({size})) halfvec_ip_ops)"
            f" WHERE vector_dims(embedding) = {size}"
        )

    def _total(self) -> int:
        counted = f"SELECT count(*) FROM (SELECT 1 FROM passages LIMIT {_FEW}) AS few"
        total: int = self._db.value(counted)
        if total == _FEW:  # then the statistics are near enough
            total = max(total, self._db.value("SELECT pg_stat_get_live_tuples('passages'::regclass)"))
        return total

    def _count(self, holders: str, terms: list[str]) -> dict[str, int]:
        """For each term, the number of rows of `holders`, a query that names it as `term`."""
        sql = f"SELECT term, (SELECT count(*) FROM ({holders}) AS holders) FROM unnest(?::text[]) AS term"
        return dict(self._db.rows(sql, [terms]))
