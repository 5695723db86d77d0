"""A few thousand vectors packed for scanning: 1 bit a dimension to shortlist, 8 bits to rank the shortlist.

Both encode a vector's offset from the block's centre, because a model's vectors all lean the same way.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlake.store.protocol import Vector

_LEVELS = 127
_WORD_BITS = 64
# A query's dimensions below this share of their mean size add more noise than signal when counted as whole
# bits. For normally distributed values the best cut is at 0.61 standard deviations, which is this.
_FAINT = 0.77


class Block(NamedTuple):
    keys: NDArray[np.int64]
    centre: Vector
    leanings: Vector  # each vector's product with the centre
    spreads: Vector  # the mean size of each offset's dimensions
    steps: Vector  # what one level of each offset is worth
    signs: NDArray[np.uint64]  # a column for each offset, so that whole rows are compared at once
    levels: NDArray[np.int8]  # a row for each offset

    @classmethod
    def pack(cls, keys: NDArray[np.int64], vectors: Vector) -> Block:
        centre = vectors.mean(axis=0)
        offsets = vectors - centre
        sizes = np.abs(offsets)
        steps = np.maximum(sizes.max(axis=1) / _LEVELS, np.finfo(np.float32).tiny)
        levels = np.round(offsets / steps[:, None]).astype(np.int8)
        signs = np.ascontiguousarray(_words(offsets > 0).T)
        return cls(keys, centre, np.vecdot(vectors, centre), sizes.mean(axis=1), steps, signs, levels)

    @classmethod
    def from_bytes(cls, data: bytes, size: int, width: int) -> Block:
        """Views of `data`. Raises ValueError if it is too short."""
        packed = np.frombuffer(data, _layout(size, width), count=1)
        return cls._make(packed[name][0] for name in cls._fields)

    def to_bytes(self) -> bytes:
        packed = np.zeros(1, _layout(*self.levels.shape))  # Zeros, so that no padding holds stray memory.
        packed[0] = tuple(self)
        return packed.tobytes()

    def estimates(self, query: Vector) -> Vector:
        """Rough cosines of the query with every vector, comparable between blocks."""
        offset = query - self.centre
        sizes = np.abs(offset)
        strong = sizes >= _FAINT * sizes.mean()
        signs, counted = _words(np.array([offset > 0, strong]))[:, :, None]
        differing = np.bitwise_count((self.signs ^ signs) & counted).sum(axis=0, dtype=np.int16)
        agreement = (int(strong.sum()) - 2 * differing) * sizes[strong].mean()
        estimates: Vector = agreement * self.spreads + self.leanings + offset @ self.centre
        return estimates

    def cosines(self, query: Vector, rows: NDArray[np.intp]) -> Vector:
        """Cosines of the query with some of the vectors, to about three decimals."""
        products = np.vecdot(self.levels[rows].astype(np.float32), query)
        cosines: Vector = products * self.steps[rows] + query @ self.centre
        return cosines


def _words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Each row of bits as 64-bit words."""
    packed = np.packbits(bits, axis=1)
    if spare := -packed.shape[1] % 8:
        packed = np.pad(packed, ((0, 0), (0, spare)))
    return packed.view("<u8")


def _layout(size: int, width: int) -> np.dtype[np.void]:
    words = -(-width // _WORD_BITS)
    shapes = [
        ("<i8", size),
        ("<f4", width),
        *[("<f4", size)] * 3,
        ("<u8", words, size),
        ("i1", size, width),
    ]
    parts = zip(Block._fields, shapes, strict=True)
    return np.dtype([(name, kind, tuple(shape)) for name, (kind, *shape) in parts], align=True)
