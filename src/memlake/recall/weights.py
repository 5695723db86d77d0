"""How much each signal counts. A signal whose weight is 0 is off, which is how the benchmark weighs it.

Signals are in log-odds. A score is the logistic function of their sum, so a sum of 0 is a score of 0.5,
and 0.85 one of 0.7. The weights were fitted on the development data of `benchmarks/recall.py`, and rounded.
"""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Weights:
    # What a record says for itself. Cosines are counted in standard deviations above unrelated sentences'.
    meaning: float = 1.4  # for each of those
    even: float = 1.25  # how many of them make a score of 0.5
    everyday: float = 2.5  # how many more a query on everyday life needs than one on software
    crowding: float = 0.45  # against texts that are near every query
    brevity: float = 2.5  # between a one-word text and a sentence, when the query is one word
    keywords: float = 0.5
    language: float = 0.8  # the share of the keywords' part that is made up to the other language
    ending: float = 0.3  # the share of a long query that its last sentences stand for
    rivals: float = 0.6  # the share of its gap to a far better match that a note loses again
    importance: float = 0.2  # small: it only breaks near-ties

    # What applies to turns.
    luck: float = 1.7  # at most, against a match in meaning alone when many turns match about as well
    nearby_words: float = 1.5  # the query's words within two turns
    nearby_meaning: float = 0.5  # the share of a turn's meaning that is the best within two turns
    answer: float = 0.3  # the share of a matching question's lead that goes to the next turn
    conversation: float = 0.2  # the share of its best turn's strength that a conversation's turns get
    speaker: float = 2.5  # against turns by others than the person named
    substance: float = 1.0  # for long turns that name things, against turns that only ask

    # What applies to every kind.
    time: float = 2.5  # against what is from another time than the one named
    expansion: float = 0.7  # the share of its gap to one of the best hits that sharing a rare name closes
    diversity: float = 0.5  # the share of its lead that a record loses for each near-copy above it


def score(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


def odds_of(score: float) -> float:
    return math.log(score / (1 - score)) if 0 < score < 1 else math.copysign(math.inf, score - 0.5)
