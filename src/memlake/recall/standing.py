"""What applies to facts and knowledge: they age a little, and months of talk must not bury them."""

from __future__ import annotations

from dataclasses import replace

from memlake.recall.candidate import best_first
from memlake.recall.pool import Pool
from memlake.records import COMPARED_KINDS, Kind, now
from memlake.store.tables.codec import to_micros

_PLACES = 3  # facts whose place is kept
_AHEAD = 2  # turns and events that may rank above them
_ENOUGH = 6  # facts in the pool; with fewer, talk may have crowded the best ones out
_DEPTH = 4  # facts to fetch from each index then
_STEP = 0.001  # keeps the order of what is held back
_DAY = 86_400_000_000  # microseconds
_HALF_AGED = 14  # days behind the newest that cost half of the most that age can


def admit_facts(pool: Pool) -> None:
    kinds = tuple(kind for kind in COMPARED_KINDS if kind in (pool.where.kinds or Kind))
    found = sum(each.sketch.kind in kinds for each in pool.candidates.values())
    if kinds and found < _ENOUGH < len(pool.candidates):
        where = replace(pool.where, kinds=kinds)
        if pool.tx.recall.has_any(pool.actor, where):
            pool.admit_passages(match.passage for match in pool.matching(where, _DEPTH))


def weigh_age(pool: Pool) -> None:
    """Of two facts that match alike, the older is likelier to be out of date."""
    facts = [each for each in pool.candidates.values() if each.sketch.kind in COMPARED_KINDS]
    newest = min(max((fact.sketch.at for fact in facts), default=0), to_micros(now()))
    for fact in facts:
        days = max(newest - fact.sketch.at, 0) // _DAY
        fact.add("importance", -pool.weights.importance / 2 * days / (days + _HALF_AGED))


def keep_places(pool: Pool) -> None:
    """Only facts that match have a place, and none when the query asks what happened at some time."""
    if pool.query.periods or pool.query.asks_progress:
        return
    ranked = best_first(pool.candidates.values())
    facts = [each for each in ranked if each.sketch.kind in COMPARED_KINDS and each.odds > 0][:_PLACES]
    passing = [each for each in ranked if each.sketch.kind in (Kind.TURN, Kind.EVENT) and each.odds > 0]
    for place, each in enumerate(passing[_AHEAD:] if facts else (), 1):
        ceiling = facts[-1].odds * (1 - _STEP) ** place
        each.add("levelling", min(0, ceiling - each.odds))
