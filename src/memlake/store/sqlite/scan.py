"""Find the vectors nearest to a query: shortlist in 1 bit, rank in 8 bits, then score exactly."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memlake.records import Actor, Filter
from memlake.store.protocol import Match, Vector
from memlake.store.sqlite.blocks import Block
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.sqlite.ranking import Entries, Keys, best_first, best_qualifying, highest
from memlake.store.sqlite.vectors import Loose, from_blobs

# The shortlist has so many vectors for each one wanted, plus a floor, plus a share of them all.
# With these the speed benchmark finds over 0.99 of the exact top 10 at every size.
_SHORTLIST_EACH, _SHORTLIST_FLOOR, _SHORTLIST_SHARE = 8, 2048, 0.01
_SPARE = 4  # More than are wanted are scored exactly, since that may order the last ones differently.
_VECTORS = Entries(
    key="v.seq",
    columns="p.id, r.id, v.vector",
    tables=("vectors v", "passages p", "records r"),
    joins="p.id = v.passage AND r.seq = p.record",
)


class Scan:
    """One query's pass over the vectors. Packed ones are numbered through the blocks in order."""

    def __init__(self, query: Vector, blocks: list[Block], loose: Loose) -> None:
        self._query = query
        self._blocks = blocks
        self._starts = np.cumsum([0, *(len(block.keys) for block in blocks)])
        self._loose_keys = loose.keys
        # Not `@`, for which BLAS starts threads that spin, and stall when the machine is busy.
        self._loose_cosines = np.vecdot(loose.vectors, query)

    def nearest(self, db: SQLiteConnection, actor: Actor, where: Filter, limit: int) -> list[Match]:
        rows = best_qualifying(db, _VECTORS, self._ranking, actor, where, limit + _SPARE)
        cosines = np.vecdot(from_blobs([row[3] for row in rows], len(self._query)), self._query).tolist()
        matches = [Match(row[1], row[2], cosine) for row, cosine in zip(rows, cosines, strict=True)]
        return sorted(matches, key=lambda match: -match.score)[:limit]

    def _ranking(self, count: int, allowed: Keys | None) -> Keys:
        keys, cosines = [], []
        numbers = self._shortlist(count, allowed)
        ends = np.searchsorted(numbers, self._starts)
        for index in np.flatnonzero(np.diff(ends)).tolist():
            block, rows = self._blocks[index], numbers[ends[index] : ends[index + 1]] - self._starts[index]
            keys.append(block.keys[rows])
            cosines.append(block.cosines(self._query, rows))
        kept = slice(None) if allowed is None else np.isin(self._loose_keys, allowed)
        best = best_first(np.concatenate([*cosines, self._loose_cosines[kept]]), count)
        return np.concatenate([*keys, self._loose_keys[kept]])[best]

    def _shortlist(self, count: int, allowed: Keys | None) -> NDArray[np.intp]:
        """The numbers of packed vectors, ascending."""
        if not self._blocks:
            return np.empty(0, np.intp)
        size = _SHORTLIST_EACH * count + _SHORTLIST_FLOOR + int(_SHORTLIST_SHARE * self._starts[-1])
        if allowed is None:
            return highest(self._estimates, size)
        keys = np.concatenate([block.keys for block in self._blocks])
        numbers = np.flatnonzero(np.isin(keys, allowed, kind="table"))
        return numbers if len(numbers) <= size else numbers[highest(self._estimates[numbers], size)]

    @cached_property
    def _estimates(self) -> Vector:
        return np.concatenate([block.estimates(self._query) for block in self._blocks])
