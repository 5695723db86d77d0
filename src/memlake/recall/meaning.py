"""Says how near texts are to a query in meaning, in log-odds that do not depend on the store."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memlake.embedding import Embedder, Vectors
from memlake.recall.query import Query, is_chinese
from memlake.recall.reference import load_reference
from memlake.recall.weights import Weights

# Below this, a text's "everyday" reading is noise; above twice this, it is plainly not about software.
_EVERYDAY_NOISE = 0.2


class Meaning:
    """A query as one model reads it. Making one raises `ModelError` if the model cannot be used."""

    def __init__(self, query: Query, embedder: Embedder, cache: Path, weights: Weights) -> None:
        self.model = embedder.name
        self._weights = weights
        self._language = int(is_chinese(query.subject))
        self._vector = _embed(query, embedder, weights.ending)
        self._reference = load_reference(embedder, len(self._vector), cache)
        self._everyday, self.routine = map(float, self._reference.genres(self._vector))

    @property
    def probe(self) -> Vectors:
        """The vector to fetch candidates with."""
        return self._reference.neutral(self._vector) if self._weights.language else self._vector

    def odds(self, vectors: Sequence[Vectors], chinese: Sequence[bool]) -> list[float]:
        texts, languages, weights = np.array(vectors), list(map(int, chinese)), self._weights
        closeness = self._reference.closeness(self._vector, self._language, texts, languages)
        closeness -= weights.crowding * self._reference.crowding(self._language, texts, languages)
        everyday, _ = self._reference.genres(texts)
        mismatch = max(self._everyday, 0) * np.clip(2 - everyday / _EVERYDAY_NOISE, 0, 1)
        odds: list[float] = (
            weights.meaning * closeness - weights.subject * mismatch - weights.doubt
        ).tolist()
        return odds

    def routine_of(self, vector: Vectors) -> float:
        """How much a text reads like a passing order, such as "run the tests": about 0 to 1."""
        return float(self._reference.genres(vector)[1])


def _embed(query: Query, embedder: Embedder, ending_share: float) -> Vectors:
    if not (query.ending and ending_share):
        whole: Vectors = embedder.embed([query.subject], query=True)[0]
        return whole
    whole, ending = embedder.embed([query.subject, query.ending], query=True)
    blend: Vectors = (1 - ending_share) * whole + ending_share * ending
    return blend / np.linalg.norm(blend)
