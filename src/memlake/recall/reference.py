"""A fixed set of sentences that shows what an embedding model's cosines mean.

A cosine alone says little: each model has its own range, each pair of languages its own offset, and
some texts lie near everything. Measuring these on sentences that never change, and not on the store,
is what makes a score mean the same among 3 records and among 100,000.
"""

from __future__ import annotations

import contextlib
import hashlib
import io
from pathlib import Path

import numpy as np

from memlake.disk import write_atomically
from memlake.embedding import Embedder, Vectors

# A line each: genre, English, Chinese. The genres are software, everyday and routine (passing orders).
_SENTENCES = Path(__file__).with_name("reference.tsv")
_NEAREST = 5  # reference sentences that measure how crowded a text's surroundings are
_RIDGE = 0.3  # keeps a genre's direction from fitting single sentences
_LEAST_SPREAD = 0.01  # for a model that tells nothing apart

_loaded: dict[tuple[str, int], Reference] = {}


class Reference:
    """One model's view of the sentences. A language is 0 for English or 1 for Chinese."""

    def __init__(self, vectors: Vectors, genres: list[str]) -> None:
        self._by_language = vectors.reshape(2, len(genres), -1)
        self._centre = vectors.mean(axis=0)

        # Row: the language of the query. Column: that of the text. A sentence's own translation is left out.
        cosines = np.einsum("aid,bjd->abji", self._by_language, self._by_language)
        unrelated = cosines[:, :, ~np.eye(len(genres), dtype=bool)].reshape(2, 2, len(genres), -1)
        self._usual = unrelated.mean(axis=(2, 3))
        self._usual_crowding = _crowding(unrelated).mean(axis=2)
        self._spread = max(float(unrelated.std(axis=(2, 3)).mean()), _LEAST_SPREAD)

        axis = self._by_language[1].mean(axis=0) - self._by_language[0].mean(axis=0)
        self._language_axis = axis / (np.linalg.norm(axis) or 1)

        centred = vectors - self._centre
        labels = np.array([[genre == name for name in ("everyday", "routine")] for genre in genres * 2])
        self._genre_shares = labels.mean(axis=0)
        gram = centred @ centred.T + _RIDGE * np.eye(len(centred))
        self._genre_axes = (centred.T @ np.linalg.solve(gram, labels - self._genre_shares)).astype(np.float32)

    def closeness(self, query: Vectors, language: int, texts: Vectors, languages: list[int]) -> Vectors:
        """How far each text's cosine is above that of unrelated sentences, in standard deviations."""
        above: Vectors = (texts @ query - self._usual[language, languages]) / self._spread
        return above

    def crowding(self, language: int, texts: Vectors, languages: list[int]) -> Vectors:
        """How much nearer than usual each text is to queries in general, in the same unit."""
        crowding = _crowding(texts @ self._by_language[language].T)
        above: Vectors = (crowding - self._usual_crowding[language, languages]) / self._spread
        return above

    def genres(self, texts: Vectors) -> tuple[Vectors, Vectors]:
        """How much each text is about everyday life, and how much it is a passing order: about 0 to 1."""
        everyday, routine = ((texts - self._centre) @ self._genre_axes + self._genre_shares).T
        return everyday, routine

    def neutral(self, vector: Vectors) -> Vectors:
        """The vector without its language, so that the query's own does not fill the candidates."""
        flat = vector - (vector @ self._language_axis) * self._language_axis
        unit: Vectors = flat / (np.linalg.norm(flat) or 1)
        return unit


def load_reference(embedder: Embedder, dimensions: int, cache: Path) -> Reference:
    """Embedding the sentences takes a second, so it is done once for each model and kept in `cache`."""
    key = (embedder.name, dimensions)
    if key not in _loaded:
        content = _SENTENCES.read_text(encoding="utf-8")
        genres, english, chinese = zip(*(line.split("\t") for line in content.splitlines()), strict=True)
        digest = hashlib.sha256(f"{key}{content}".encode()).hexdigest()[:16]
        vectors = _embedded(embedder, [*english, *chinese], cache / "reference" / f"{digest}.npy")
        _loaded[key] = Reference(vectors, list(genres))
    return _loaded[key]


def _embedded(embedder: Embedder, sentences: list[str], path: Path) -> Vectors:
    with contextlib.suppress(OSError, ValueError, EOFError):  # not made yet, or damaged
        kept: Vectors = np.load(path)
        return kept
    vectors = embedder.embed(sentences)
    content = io.BytesIO()
    np.save(content, vectors)
    with contextlib.suppress(OSError):  # a read-only cache only costs the next process that second
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content.getvalue())
    return vectors


def _crowding(cosines: Vectors) -> Vectors:
    nearest: Vectors = np.partition(cosines, -_NEAREST)[..., -_NEAREST:].mean(axis=-1)
    return nearest
