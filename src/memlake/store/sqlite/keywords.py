"""Rank passages by BM25, from the lists that FTS5 keeps of where each term occurs.

FTS5's own `bm25()` gives the same order, but looks up each matching row's length: ten times the work.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlake.records import Actor, Filter
from memlake.store.protocol import Match
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.sqlite.index_schema import Totals
from memlake.store.sqlite.ranking import Entries, Keys, best_first, best_qualifying, integers

_PASSAGES = Entries("p.id", "r.id", ("passages p", "records r"), "r.seq = p.record")
_K1, _B = 1.2, 0.75  # BM25's customary constants, and FTS5's
# A shorter list is kept only until the store changes: reading it afresh keeps small stores' counts exact.
_KEPT_FROM = 2_000
_KEPT_IN_ALL = 5_000_000  # postings, at 12 bytes each
# A kept list is brought up to date from the newer passages' text, unless there are more of them than this.
_CATCH_UP = 2_000
_TERMS_AT_ONCE = 2_000  # short lists
_SHRUNK = 0.9  # It is also read again once the store is down to this share, lest removed passages count.


class Postings(NamedTuple):
    """Where one term occurs, among passages up to the id `last`. Some may have been removed since."""

    passages: Keys  # ascending
    counts: NDArray[np.float32]
    last: int
    total: int  # how many passages the store had when this was read whole


class KeywordCache:
    """What a process keeps between searches. Passages never change and ids only grow, so it only grows."""

    def __init__(self) -> None:
        self.lengths: NDArray[np.uint16] = np.zeros(1, np.uint16)  # by passage id
        self.postings: dict[str, Postings] = {}  # the least recently used first
        # The `last` and length of lists that had to go. A long prompt asks how common most of them are.
        self.dropped: dict[str, tuple[int, int]] = {}
        self._short: tuple[Totals | None, dict[str, Postings]] = None, {}
        self._lock = threading.Lock()

    def short_lists(self, totals: Totals) -> dict[str, Postings]:
        """Those that were read while the store stood at `totals`. The caller adds to them."""
        then, lists = self._short
        if then != totals or len(lists) > _TERMS_AT_ONCE:
            lists = {}
            self._short = totals, lists
        return lists

    def keep(self, term: str, postings: Postings) -> None:
        with self._lock:
            self.postings.pop(term, None)
            self.dropped.pop(term, None)
            self.postings[term] = postings
            excess = sum(len(kept.passages) for kept in self.postings.values()) - _KEPT_IN_ALL
            while excess > 0:
                oldest = next(iter(self.postings))
                passages, _, last, _ = self.postings.pop(oldest)
                self.dropped[oldest] = last, len(passages)
                excess -= len(passages)


class Keywords:
    """The passages as they stand at `totals`, in one transaction."""

    def __init__(self, db: SQLiteConnection, cache: KeywordCache, totals: Totals) -> None:
        self.totals = totals
        self._db = db
        self._cache = cache
        self._total, self._last = totals.passages, totals.last_passage
        self._short = cache.short_lists(totals)
        self._used: dict[str, Postings] = {}  # A search asks for each term's frequency, then for its matches.

    def match(self, terms: Sequence[str], actor: Actor, where: Filter, limit: int) -> list[Match]:
        scores = self._scores(terms)
        matching = np.flatnonzero(scores > 0)

        def ranking(count: int, allowed: Keys | None) -> Keys:
            passages = matching if allowed is None else np.sort(allowed[scores[allowed] > 0])
            return passages[best_first(scores[passages], count)]

        rows = best_qualifying(self._db, _PASSAGES, ranking, actor, where, limit)
        return [Match(passage, record, float(scores[passage])) for passage, record in rows]

    def frequency(self, term: str) -> int:
        last, count = self._cache.dropped.get(term, (0, 0))
        if not count or self._last - last > _CATCH_UP:
            count = len(self._postings(term).passages)
        return min(count, self._total)

    def _scores(self, terms: Sequence[str]) -> NDArray[np.float32]:
        """By passage id."""
        scores = np.zeros(self._last + 1, np.float32)
        lengths = self._lengths()
        per_term_of_length = np.float32(_K1 * _B * self._total / max(self.totals.length, 1))
        for term in dict.fromkeys(terms):
            passages, counts, *_ = self._postings(term)
            rarity = math.log(1 + (max(self._total - len(passages), 0) + 0.5) / (len(passages) + 0.5))
            damping = _K1 * (1 - _B) + per_term_of_length * lengths[passages]
            scores[passages] += rarity * (_K1 + 1) * counts / (counts + damping)
        return scores

    def _lengths(self) -> NDArray[np.uint16]:
        known = self._cache.lengths
        if len(known) > self._last:
            return known
        sql = "SELECT group_concat(passage << 16 | min(length, 65535)) FROM lengths WHERE passage >= ?"
        packed = integers(self._db.value(sql, [len(known)]))
        lengths = np.concatenate([known, np.zeros(self._last + 1 - len(known), np.uint16)])
        lengths[packed >> 16] = packed & 0xFFFF
        self._cache.lengths = lengths
        return lengths

    def _postings(self, term: str) -> Postings:
        if term not in self._used:
            self._used[term] = self._short.get(term) or self._load(term)
        return self._used[term]

    def _load(self, term: str) -> Postings:
        postings = self._cache.postings.get(term)
        if (
            postings is None
            or self._last - postings.last > _CATCH_UP
            or self._total < _SHRUNK * postings.total
        ):
            postings = self._read(term)
        elif postings.last > self._last:  # The newest are gone, or not there yet for this transaction.
            seen = np.searchsorted(postings.passages, self._last, side="right")
            return postings._replace(passages=postings.passages[:seen], counts=postings.counts[:seen])
        elif postings.last < self._last:
            postings = self._catch_up(term, postings)
        if len(postings.passages) >= _KEPT_FROM:
            self._cache.keep(term, postings)
        else:
            self._short[term] = postings
        return postings

    def _read(self, term: str) -> Postings:
        listed = integers(self._db.value("SELECT group_concat(doc) FROM occurrences WHERE term = ?", [term]))
        passages, counts = np.unique(listed, return_counts=True)
        return Postings(passages, counts.astype(np.float32), self._last, self._total)

    def _catch_up(self, term: str, old: Postings) -> Postings:
        rows = self._db.rows(
            "SELECT id, terms FROM passages WHERE id > ? AND instr(terms, ?)", [old.last, term]
        )
        new = {passage: count for passage, terms in rows if (count := terms.split().count(term))}
        if not new:
            return old._replace(last=self._last)
        counts = np.array(list(new.values()), np.float32)
        return Postings(
            np.append(old.passages, list(new)), np.append(old.counts, counts), self._last, old.total
        )
