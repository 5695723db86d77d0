"""Reads turns in their context: the turns around them, their conversation, and who spoke.

"Yes, the second one" matches no query, and may still be the answer.
"""

from __future__ import annotations

import math
import re

from memlake.recall.names import names
from memlake.recall.pool import Candidate, Pool, best_first
from memlake.store.tables.recall import Stretch

_REACH = 2  # turns either way: the other side's reply, and the same speaker's next
_SEEDS = 10  # best turns whose neighbours become candidates
_NEIGHBOUR_WORDS = 0.85  # a word beside a turn counts a little less than one in it
_USUAL_LENGTH = 130  # characters

_QUESTION = re.compile(r"(?<![^.!?。！？\n])[^.!?。！？\n]*+[?？]")


def admit_neighbours(pool: Pool) -> None:
    seeds = [turn.sketch for turn in best_first(pool.turns())[:_SEEDS]]
    stretches = [
        Stretch(seed.conversation, seed.position - _REACH, seed.position + _REACH)
        for seed in seeds
        if seed.conversation is not None and seed.position is not None
    ]
    if stretches and (pool.weights.nearby_words or pool.weights.nearby_meaning):
        pool.admit(pool.tx.recall.stretches(pool.actor, pool.where, stretches))


def weigh_speakers(pool: Pool, turns: list[Candidate]) -> None:
    if pool.query.speakers:
        for turn in turns:
            if turn.sketch.speaker not in pool.query.speakers:
                turn.add("speaker", -pool.weights.speaker)


def weigh_context(pool: Pool, turns: list[Candidate]) -> None:
    weights = pool.weights
    places = {(turn.sketch.conversation, turn.sketch.position): turn for turn in turns}
    meaning = {turn: turn.signals.get("meaning", 0.0) for turn in turns}
    least = min(meaning.values())
    best_of: dict[str | None, float] = {}
    for turn in turns:
        conversation = turn.sketch.conversation
        best_of[conversation] = max(best_of.get(conversation, 0.0), _own(turn) - least)

    for turn in turns:
        conversation, position = turn.sketch.conversation, turn.sketch.position or 0
        held, nearest = dict(turn.held), meaning[turn]
        for step in (-2, -1, 1, 2):
            if neighbour := places.get((conversation, position + step)):
                nearest = max(nearest, meaning[neighbour])
                for word, weight in neighbour.held.items():
                    held[word] = max(held.get(word, 0.0), _NEIGHBOUR_WORDS * weight)
                if step == -1 and _asks(neighbour.sketch.text):
                    turn.add("neighbours", weights.answer * (meaning[neighbour] - least))
        turn.add("neighbours", weights.nearby_words * pool.topic.evidence(held))
        turn.add("neighbours", weights.nearby_meaning * (nearest - meaning[turn]))
        turn.add("conversation", weights.conversation * best_of[conversation])


def weigh_substance(pool: Pool, turns: list[Candidate]) -> None:
    """A long statement that names things is likelier to hold an answer than a short question is."""
    for turn in turns:
        text = turn.sketch.text
        length = min(math.log(len(turn.sketch.terms) / _USUAL_LENGTH), 1)
        asked = asked_share(text)
        turn.add("substance", pool.weights.substance * (0.3 * length - 1.6 * asked + 0.7 * bool(names(text))))


def asked_share(text: str) -> float:
    """How much of a text is questions, from 0 to 1."""
    return sum(map(len, _QUESTION.findall(text))) / len(text) if _asks(text) else 0


def _own(turn: Candidate) -> float:
    return turn.signals.get("meaning", 0.0) + 3 * turn.signals.get("keywords", 0.0)


def _asks(text: str) -> bool:
    return "?" in text or "？" in text
