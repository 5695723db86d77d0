"""Store vectors, pack them into blocks as they accumulate, and load them for a scan.

Blocks live in the database and are written in the same transaction as their vectors, so they need no care
of their own in a crash, a backup or a restore. The newest vectors, fewer than a block, are loose.
"""

from __future__ import annotations

import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from memlake.store.protocol import Vector
from memlake.store.sqlite.blocks import Block
from memlake.store.sqlite.connection import SQLiteConnection
from memlake.store.sqlite.index_schema import damage, read_totals
from memlake.store.sqlite.ranking import Keys

# A new process reads this many loose vectors in 10 ms, and a million make only 250 blocks to loop over.
BLOCK_SIZE = 4096
_STORED = np.dtype("<f2")  # Half the size of float32; a cosine changes in its fifth decimal.
_CHANGED = "a block of vectors is not as it was written"
_WORN = 0.5  # A block is packed again when this share of it has been removed.


class Space(NamedTuple):
    """Vectors that can be compared. An endpoint may change its width without changing its name."""

    model: str
    width: int


class Loose(NamedTuple):
    """A space's vectors with keys above `after` and up to `last`. Some may have been removed since."""

    after: int
    last: int
    keys: Keys
    vectors: Vector


BlockCache: TypeAlias = dict[Space, dict[bytes, Block]]
LooseCache: TypeAlias = dict[Space, Loose]


def from_blobs(blobs: Sequence[bytes], width: int) -> Vector:
    return np.frombuffer(b"".join(blobs), _STORED).reshape(len(blobs), width).astype(np.float32)


def get(db: SQLiteConnection, passages: Sequence[int], model: str) -> dict[int, Vector]:
    rows = db.rows(
        "SELECT p.id, v.vector FROM json_each(?) wanted CROSS JOIN passages p ON p.id = wanted.value"
        " CROSS JOIN vectors v ON v.passage = p.id WHERE +p.model = ?",
        [str([int(passage) for passage in passages]), model],
    )
    return {passage: np.frombuffer(blob, _STORED).astype(np.float32) for passage, blob in rows}


def put(db: SQLiteConnection, vectors: Sequence[tuple[int, Vector]], model: str) -> None:
    for passage, vector in vectors:
        if db.execute("UPDATE passages SET model = ? WHERE id = ?", [model, passage]):
            db.execute("DELETE FROM vectors WHERE passage = ?", [passage])  # REPLACE would fire no trigger.
            blob = vector.astype(_STORED).tobytes()
            db.execute("INSERT INTO vectors (passage, vector) VALUES (?, ?)", [passage, blob])
    packed, last = _extent(db)
    if last - packed >= BLOCK_SIZE:
        repack(db, removed_share=_WORN)
        for after in range(packed, last - BLOCK_SIZE + 1, BLOCK_SIZE):
            _pack(db, after, after + BLOCK_SIZE)


def repack(db: SQLiteConnection, *, removed_share: float) -> None:
    """Pack again the blocks of which more than this share of the vectors has been removed."""
    worn = "SELECT after, last FROM blocks GROUP BY last HAVING max(removed) > ? * sum(size)"
    for after, last in db.rows(worn, [removed_share]):
        db.execute("DELETE FROM blocks WHERE last = ?", [last])
        _pack(db, after, last)


def load_blocks(db: SQLiteConnection, cache: BlockCache, space: Space) -> list[Block]:
    """A block never changes under its id, so one that is cached is right whatever happened to the store."""
    known = cache.get(space, {})
    rows = db.rows("SELECT id, size FROM blocks WHERE model = ? AND width = ? ORDER BY last", space)
    blocks = {name: known.get(name) or _load_block(db, name, size, space.width) for name, size in rows}
    cache[space] = blocks
    return list(blocks.values())


def load_loose(db: SQLiteConnection, cache: LooseCache, space: Space) -> Loose:
    packed, last = _extent(db)
    loose = cache.get(space)
    if loose is None or loose.after != packed:
        loose = Loose(packed, packed, np.empty(0, np.int64), np.empty((0, space.width), np.float32))
    if loose.last < last:
        keys, vectors = _read(db, loose.last, last).get(space, (loose.keys[:0], loose.vectors[:0]))
        loose = Loose(packed, last, np.append(loose.keys, keys), np.concatenate([loose.vectors, vectors]))
    cache[space] = loose
    return loose


def check_blocks(db: SQLiteConnection) -> None:
    live = db.rows("SELECT sum(size) - max(removed) FROM blocks GROUP BY last")
    packed = db.value("SELECT count(*) FROM vectors WHERE seq <= (SELECT packed FROM totals)")
    if sum(count for (count,) in live) != packed:
        raise damage("blocks of vectors are missing")
    for (name,) in db.rows("SELECT id FROM blocks"):
        if not name.startswith(_checksum(_content(db, name))):
            raise damage(_CHANGED)


def _load_block(db: SQLiteConnection, name: bytes, size: int, width: int) -> Block:
    try:
        return Block.from_bytes(_content(db, name), size, width)
    except ValueError as error:
        raise damage(_CHANGED) from error


def _content(db: SQLiteConnection, name: bytes) -> bytes:
    row = db.value("SELECT rowid FROM block_contents WHERE block = ?", [name])
    if row is None:
        raise damage(_CHANGED)
    # A SELECT would copy it twice.
    with db.raw.blobopen("block_contents", "content", row, readonly=True) as blob:
        return blob.read()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _extent(db: SQLiteConnection) -> tuple[int, int]:
    totals = read_totals(db)
    return totals.packed, totals.last_vector


def _pack(db: SQLiteConnection, after: int, last: int) -> None:
    for space, (keys, vectors) in _read(db, after, last).items():
        content = Block.pack(keys, vectors).to_bytes()
        name = _checksum(content) + os.urandom(8)
        db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, 0)", [name, after, last, *space, len(keys)])
        db.execute("INSERT INTO block_contents VALUES (?, ?)", [name, content])
    db.execute("UPDATE totals SET packed = max(packed, ?)", [last])


def _read(db: SQLiteConnection, after: int, last: int) -> dict[Space, tuple[Keys, Vector]]:
    """The keys and vectors in a range."""
    groups: dict[tuple[str, int], dict[int, bytes]] = defaultdict(dict)
    for key, model, blob in db.rows(
        "SELECT v.seq, p.model, v.vector FROM vectors v CROSS JOIN passages p ON p.id = v.passage"
        " WHERE v.seq > ? AND v.seq <= ?",
        [after, last],
    ):
        groups[model, len(blob) // _STORED.itemsize][key] = blob
    return {
        Space(model, width): (np.array(list(blobs), np.int64), from_blobs(list(blobs.values()), width))
        for (model, width), blobs in groups.items()
    }
