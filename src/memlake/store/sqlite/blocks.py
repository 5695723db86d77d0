"""A few thousand vectors packed for scanning, at 8 bits a dimension.

What is packed is a vector's offset from the block's centre, because a model's vectors all lean the same way.
Sign bits would be quicker to scan, but need a shortlist of a tenth of the store to keep the true top 10.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlake.store.protocol import Vector

_LEVELS = 127  # on each side of zero
_QUERY_LEVELS = 63  # Shifted up by as many, a query stays in the range that `integer_products` asks for.
_TINY = np.finfo(np.float32).tiny


class Block(NamedTuple):
    keys: NDArray[np.int64]
    centre: Vector
    leanings: Vector  # each vector's product with the centre
    steps: Vector  # what one level of each offset is worth
    sums: Vector  # of each offset's levels, to take the query's shift out again
    levels: NDArray[np.int8]  # a column for each offset

    @classmethod
    def pack(cls, keys: NDArray[np.int64], vectors: Vector) -> Block:
        centre = vectors.mean(axis=0)
        offsets = vectors - centre
        steps = np.maximum(np.abs(offsets).max(axis=1) / _LEVELS, _TINY)
        levels = np.round(offsets / steps[:, None])
        return cls(
            keys, centre, np.vecdot(vectors, centre), steps, levels.sum(axis=1), levels.astype(np.int8).T
        )

    @classmethod
    def from_bytes(cls, data: bytes, size: int, width: int) -> Block:
        """Views of `data`. Raises ValueError if it is too short."""
        packed = np.frombuffer(data, _layout(size, width), count=1)
        return cls._make(packed[name][0] for name in cls._fields)

    def to_bytes(self) -> bytes:
        return np.array([tuple(self)], _layout(len(self.keys), len(self.centre))).tobytes()

    def cosines(self, query: Vector) -> Vector:
        """Of the query with every vector, to about three decimals."""
        from memlake.embedding.products import integer_products  # Small stores never need the runtime.

        offset = query - self.centre
        step = max(np.abs(offset).max() / _QUERY_LEVELS, _TINY)
        shifted = (np.round(offset / step) + _QUERY_LEVELS).astype(np.uint8)
        products = integer_products(shifted, self.levels) - _QUERY_LEVELS * self.sums
        cosines: Vector = step * self.steps * products + self.leanings + offset @ self.centre
        return cosines


def _layout(size: int, width: int) -> np.dtype[np.void]:
    each = ("<f4", (size,))
    parts = [("<i8", (size,)), ("<f4", (width,)), each, each, each, ("i1", (width, size))]
    return np.dtype([(name, *part) for name, part in zip(Block._fields, parts, strict=True)])
