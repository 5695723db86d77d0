"""Says how near texts are to a query in meaning, in log-odds that do not depend on the store."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memlake.embedding import Embedder, Vectors
from memlake.recall.query import Query, is_chinese
from memlake.recall.reference import load_reference, unit
from memlake.recall.weights import Weights


class Meaning:
    """A query as one model reads it. Making one raises `ModelError` if the model cannot be used."""

    def __init__(self, query: Query, embedder: Embedder, cache: Path, weights: Weights) -> None:
        self.model = embedder.name
        self.vector = _embed(query, embedder, weights.ending)
        self.reference = load_reference(embedder, len(self.vector), cache)
        # Candidates are fetched with this, lest the query's own language fill their list.
        self.probe = self.reference.neutral(self.vector) if weights.language else self.vector
        self._weights = weights
        self._language = int(is_chinese(query.subject))
        self._even = weights.even + weights.everyday * (self.reference.everyday(self.vector) - 0.5)

    def signals(self, vectors: Sequence[Vectors], chinese: Sequence[bool]) -> list[dict[str, float]]:
        """For each text, its log-odds from meaning, and against its being near everything."""
        texts, languages, weights = np.array(vectors), list(map(int, chinese)), self._weights
        closeness = self.reference.closeness(self.vector, self._language, texts, languages)
        meanings = weights.meaning * (closeness - self._even)
        crowdings = -weights.crowding * self.reference.crowding(self._language, texts, languages)
        return [
            {"meaning": meaning, "chance": crowding}
            for meaning, crowding in zip(meanings.tolist(), crowdings.tolist(), strict=True)
        ]


def _embed(query: Query, embedder: Embedder, ending_share: float) -> Vectors:
    if not (query.ending and ending_share):
        whole: Vectors = embedder.embed([query.subject], query=True)[0]
        return whole
    whole, ending = embedder.embed([query.subject, query.ending], query=True)
    return unit((1 - ending_share) * whole + ending_share * ending)
