"""Puts the signals together: from a query to its candidates, best first."""

from __future__ import annotations

import math
from heapq import nlargest

from memlake.recall import conversation, names, standing, timing
from memlake.recall.candidate import Candidate, best_first
from memlake.recall.pool import Pool
from memlake.recall.query import is_chinese
from memlake.records import Kind

_LEAST_DEPTH = 25  # candidates from each index; each costs time, and twice as many find hardly more
_SHORTLIST = 40  # turns, at least, that are worth reading closely
_BEST_OF_LANGUAGE = 5  # candidates that show what keywords earn in a language
_NOTES_FIRST = 0.7  # log-odds by which a turn must beat a note, which someone thought worth keeping
_STEP = 0.001  # keeps the order of turns that are held under one note
_CLOSE, _FAR = 1.5, 2.5  # log-odds behind the best note from which, and over which, a rival counts
_SAME_WORDS = 0.8  # the share of their terms that near-copies have in common


def rank(pool: Pool, limit: int) -> list[Candidate]:
    depth = max(_LEAST_DEPTH, 2 * limit)
    pool.gather(pool.where, depth)
    standing.admit_facts(pool)
    timing.admit_periods(pool, depth)
    leads = names.admit_leads(pool)
    conversation.admit_neighbours(pool)

    _even_out_languages(pool)
    conversation.weigh_luck(pool)
    standing.weigh_age(pool)
    _weigh_rivals(pool)
    timing.weigh_notes(pool)
    if turns := pool.turns():
        _reorder_turns(pool, turns, max(_SHORTLIST, depth))
    timing.lift_period_asked_for(pool)
    timing.lift_latest(pool)
    names.weigh_leads(pool, leads)
    _lower_copies(pool, limit)
    standing.keep_places(pool)
    return best_first(pool.candidates.values())


def _reorder_turns(pool: Pool, turns: list[Candidate], kept: int) -> None:
    alone = sorted((turn.odds for turn in turns), reverse=True)
    conversation.weigh_context(pool, turns)
    timing.weigh_turns(pool, turns)
    turns = best_first(turns)
    for turn in turns[kept:]:
        del pool.candidates[turn.sketch.record]
    conversation.weigh_substance(pool, turns[:kept])
    _level(pool, best_first(turns[:kept]), alone)


def _level(pool: Pool, turns: list[Candidate], alone: list[float]) -> None:
    """Context decides which turns come first, but not how turns fare against silence or against notes.

    The first gets the best odds that any turn had `alone`, and no more turns pass a matching note than
    would have passed it clearly by themselves.
    """
    notes = [each.odds for each in pool.candidates.values() if not each.is_talk and each.odds > 0]
    excess = turns[0].odds - alone[0]
    for place, (turn, own) in enumerate(zip(turns, alone, strict=False), 1):
        ceiling = min((note for note in notes if note + _NOTES_FIRST > own), default=math.inf)
        turn.add("levelling", min(-excess, ceiling - place * _STEP - turn.odds))


def _weigh_rivals(pool: Pool) -> None:
    """Beside a far better match, a note that is only near in meaning is less likely to be wanted.

    That something happened is no rival to what holds.
    """
    notes = [each for each in pool.candidates.values() if not each.is_turn and "meaning" in each.signals]
    best = max((note.odds for note in notes), default=0.0)
    best_lasting = max((note.odds for note in notes if note.sketch.kind != Kind.EVENT), default=0.0)
    for note in notes:
        rival = best if note.sketch.kind == Kind.EVENT else best_lasting
        behind = min(max(rival - note.odds - _CLOSE, 0), _FAR)
        note.add("rivals", -pool.weights.rivals * behind * (1 - pool.keywords.coverage(note.held)))


def _even_out_languages(pool: Pool) -> None:
    """Keywords cannot match across languages, so the other language gets some of what the query's earned."""
    chinese = is_chinese(pool.query.subject)
    own: list[Candidate] = []
    other: list[Candidate] = []
    for candidate in pool.candidates.values():
        if "meaning" in candidate.signals:
            (own if is_chinese(candidate.sketch.terms) == chinese else other).append(candidate)
    if own and other:
        advantage = max(0.0, _usual_keywords(own) - _usual_keywords(other))
        for candidate in other:
            candidate.add("language", pool.weights.language * advantage)


def _usual_keywords(candidates: list[Candidate]) -> float:
    best = nlargest(_BEST_OF_LANGUAGE, candidates, key=lambda candidate: candidate.signals["meaning"])
    return sum(candidate.signals.get("keywords", 0.0) for candidate in best) / _BEST_OF_LANGUAGE


def _lower_copies(pool: Pool, limit: int) -> None:
    """A copy of a match is still a match, so it falls towards a score of 0.5 and not through it."""
    copies: dict[frozenset[str], int] = {}  # by the terms of each original
    for candidate in best_first(pool.candidates.values()):
        words = frozenset(candidate.sketch.terms.split())
        if original := next((other for other in copies if _are_alike(words, other)), None):
            copies[original] += 1
            lead = candidate.odds if candidate.odds > 0 else 1
            candidate.add("diversity", -lead * (1 - (1 - pool.weights.diversity) ** copies[original]))
        elif len(copies) < min(limit, _LEAST_DEPTH):
            copies[words] = 0
        else:
            return


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= _SAME_WORDS * max(len(one), len(other))
