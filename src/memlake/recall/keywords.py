"""Weighs a query's terms, and says how much of that weight a passage holds.

It is BM25 with its scales fixed, so that neither the size of the store nor its backend changes a score.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from memlake.recall.query import Query, is_chinese
from memlake.text.terms import stop_terms, terms

# BM25's k1 and b, at the values usual for short passages, and its average length in characters of terms.
_SATURATION = 0.9
_LENGTH_EFFECT = 0.4
_USUAL_LENGTH = 130

_UNSEEN_PASSAGES = 50  # assumed beside the real ones, so that in a tiny store no word looks common
_RAREST = 2000  # a term in one of this many passages is as telling as any

# Chinese has a term for each character and each pair, so about three for a word. These make it one.
_CHARACTER = 0.3
_PAIR = 0.6
_PAIR_WITH_STOP_WORD = 0.1


def rarity(holders: int, passages: int) -> float:
    """From 0 for a term that is everywhere to 1."""
    passages += _UNSEEN_PASSAGES
    return min(1, max(0.02, math.log(passages / (holders + 0.5)) / math.log(min(passages, _RAREST) / 1.5)))


class Keywords:
    def __init__(self, words: Sequence[str], query: Query, passages: int, holders: Mapping[str, int]) -> None:
        ending = set(terms(query.ending))
        self._weights = {
            f" {word} ": _share(word) * rarity(holders.get(word, 0), passages) * (1 + (word in ending))
            for word in words
        }
        self._total = sum(self._weights.values()) or 1
        self._present = [f" {word} " for word in words if holders.get(word)]

    def held(self, passage_terms: str) -> dict[str, float]:
        """The weight that a passage earns for each of the query's terms that it holds."""
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(passage_terms) / _USUAL_LENGTH)
        return {
            word: self._weights[word] * count * (1 + _SATURATION) / (count + damping)
            for word in self._present
            if (count := passage_terms.count(word))
        }

    def evidence(self, held: Mapping[str, float]) -> float:
        """Three words of three say more than one of one, and more than three of thirty."""
        return sum(held.values()) / math.sqrt(self._total)

    def coverage(self, held: Mapping[str, float]) -> float:
        """The share of the query that is there at all, from 0 to 1."""
        return sum(map(self._weights.__getitem__, held)) / self._total


def _share(word: str) -> float:
    if not is_chinese(word):
        return 1
    if len(word) == 1:
        return _CHARACTER
    return _PAIR if stop_terms().isdisjoint(word) else _PAIR_WITH_STOP_WORD
