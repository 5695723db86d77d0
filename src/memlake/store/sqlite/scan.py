"""Find the vectors nearest to a query: rank them all in 8 bits, then score the best exactly."""

from __future__ import annotations

import numpy as np

from memlake.records import Actor, Filter
from memlake.store.protocol import Match, Vector
from memlake.store.sqlite.blocks import Block
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.sqlite.ranking import Entries, Keys, best_first, best_qualifying
from memlake.store.sqlite.vectors import Loose, from_blobs

# So many more than are wanted are scored exactly, since 8 bits may put the last ones in another order.
# Among 200,000 vectors none of the true top 10 fell below 13th.
_SPARE = 10
_VECTORS = Entries(
    key="v.seq",
    columns="p.id, r.id, v.vector",
    tables=("vectors v", "passages p", "records r"),
    joins="p.id = v.passage AND r.seq = p.record",
)


def nearest(
    db: SQLiteConnection,
    query: Vector,
    blocks: list[Block],
    loose: Loose,
    actor: Actor,
    where: Filter,
    limit: int,
) -> list[Match]:
    keys = np.concatenate([*(block.keys for block in blocks), loose.keys])
    # `vecdot` and not `@`, for which BLAS starts threads that spin, and stall when the machine is busy.
    rough = np.concatenate([*(block.cosines(query) for block in blocks), np.vecdot(loose.vectors, query)])

    def ranking(count: int, allowed: Keys | None) -> Keys:
        kept = slice(None) if allowed is None else np.flatnonzero(np.isin(keys, allowed, kind="table"))
        return keys[kept][best_first(rough[kept], count)]

    rows = best_qualifying(db, _VECTORS, ranking, actor, where, limit + (_SPARE if blocks else 0))
    cosines = np.vecdot(from_blobs([row[3] for row in rows], len(query)), query).tolist()
    matches = [Match(row[1], row[2], cosine) for row, cosine in zip(rows, cosines, strict=True)]
    return sorted(matches, key=lambda match: -match.score)[:limit]
