"""How much each signal counts. A signal whose weight is 0 is off, which is how the benchmark weighs it.

Weights are in log-odds: a score is the logistic function of their sum, so 0 is a score of 0.5 and 0.85
one of 0.7. They were fitted on the development data of `benchmarks/recall.py`, and then rounded.
"""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Weights:
    # What a record says for itself.
    meaning: float = 1.0  # for each standard deviation that its cosine is above unrelated sentences'
    doubt: float = 1.5  # what meaning and keywords must outweigh for a score of 0.5
    crowding: float = 0.5  # against texts that are near every query
    subject: float = 2.0  # against a note on software, when the question is about everyday life
    keywords: float = 0.4
    literal: float = 1.0  # a record with all of the query's words is a clear match, whatever the model says
    language: float = 0.5  # the share of the keywords' part made up to records in the other language
    ending: float = 0.4  # the share of a long query that its last sentences stand for
    importance: float = 0.2  # small: it only breaks near-ties

    # What reorders turns among themselves.
    nearby_words: float = 1.0  # the query's words within two turns
    nearby_meaning: float = 0.6  # the share of a turn's meaning that is the best within two turns
    answer: float = 0.3  # a turn that follows a matching question
    conversation: float = 0.2  # the best match of the same conversation
    speaker: float = 2.5  # against turns by others than the person named
    substance: float = 1.0  # for long turns that name things, against turns that only ask

    # What applies to every kind.
    time: float = 2.5
    expansion: float = 1.5  # for sharing a rare name with one of the best hits
    diversity: float = 0.5  # the share of its lead that a record loses for each near-copy above it


def score(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


def odds_of(score: float) -> float:
    share = min(max(score, 1e-9), 1 - 1e-9)
    return math.log(share / (1 - share))
