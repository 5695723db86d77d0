"""Moves the start of a long passage to where the query's words are, so that a short excerpt shows them."""

from __future__ import annotations

from collections.abc import Mapping

from memlake.text.passages import spans
from memlake.text.terms import terms

_PIECE_BYTES = 200  # a sentence or two
_ALWAYS_SHOWN = 240  # characters: the shortest excerpt that any door makes


def focused(passage: str, held: Mapping[str, float], width: int) -> str:
    """`held` are the weighed terms that it holds. A passage that fits in `width` stays whole."""
    if len(passage) <= width or not held:
        return passage

    def weight(span: tuple[int, int]) -> float:
        return sum(held.get(f" {term} ", 0) for term in set(terms(passage[span[0] : span[1]])))

    start, stop = max(spans(passage, _PIECE_BYTES), key=weight)
    return passage if stop <= _ALWAYS_SHOWN else passage[start:]
