"""Puts the signals together: from a query to candidates with their log-odds, best first."""

from __future__ import annotations

from memlake.recall import conversation, names, timing
from memlake.recall.pool import Candidate, Pool, best_first
from memlake.recall.query import is_chinese

_LEAST_DEPTH = 30  # candidates from each index; more cost time and found nothing further
_SHORTLIST = 30  # turns worth reading closely
_TURN_SCALE = 0.7
_SAME_WORDS = 0.8  # the share of their terms that near-copies have in common
_SAME_ODDS = 1.0  # near-copies match about equally well, so records further apart are not compared


def rank(pool: Pool, limit: int) -> list[Candidate]:
    weights, depth = pool.weights, max(_LEAST_DEPTH, 2 * limit)
    pool.gather(pool.where, depth)
    if weights.time:
        timing.admit_periods(pool, depth)
    _even_out_languages(pool)
    leads = names.leads(pool) if weights.expansion else {}
    best_turn = max((turn.odds for turn in pool.turns()), default=0.0)
    if pool.turns():
        conversation.weigh_speakers(pool, pool.turns())
        conversation.admit_neighbours(pool)
        conversation.weigh_speakers(pool, [t for t in pool.turns() if "speaker" not in t.signals])
        conversation.weigh_context(pool, pool.turns())
        conversation.weigh_substance(pool, pool.turns())
    if weights.time:
        timing.weigh_time(pool)
    if (turns := pool.turns()) and not pool.query.only_time:
        excess = max(turn.odds for turn in turns) - best_turn
        for turn in turns:
            turn.add("conversation", -excess)
    names.weigh_leads(pool, leads)
    if weights.diversity:
        _lower_copies(best_first(pool.candidates.values())[: 3 * limit], weights.diversity)
    return best_first(pool.candidates.values())


def _even_out_languages(pool: Pool) -> None:
    """Keywords cannot match across languages, so the other language gets what the query's own earned."""
    chinese = is_chinese(pool.query.subject)
    own: list[Candidate] = []
    other: list[Candidate] = []
    for candidate in pool.candidates.values():
        if "meaning" in candidate.signals:
            (own if is_chinese(candidate.sketch.terms) == chinese else other).append(candidate)
    if own and other:
        advantage = _usual_keywords(own) - _usual_keywords(other)
        for candidate in other:
            candidate.add("language", pool.weights.language * max(0.0, advantage))


def _usual_keywords(candidates: list[Candidate]) -> float:
    best = sorted(candidates, key=lambda candidate: candidate.signals["meaning"])[-5:]
    return sum(candidate.signals.get("keywords", 0.0) for candidate in best) / len(best)


def _lower_copies(ranked: list[Candidate], share: float) -> None:
    """A copy of a match is still a match, so it falls towards a score of 0.5 and not through it."""
    above: list[tuple[float, frozenset[str]]] = []
    for candidate in ranked:
        odds, words = candidate.odds, frozenset(candidate.sketch.terms.split())
        copies = sum(
            other_odds - odds < _SAME_ODDS and len(words & other) >= _SAME_WORDS * max(len(words), len(other))
            for other_odds, other in above
        )
        above.append((odds, words))
        if copies:
            candidate.add("diversity", -(odds if odds > 0 else 1) * (1 - (1 - share) ** copies))
