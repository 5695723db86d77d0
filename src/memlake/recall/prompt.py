"""What a prompt brings to mind unasked. For most prompts that is nothing.

Nobody asked, so a wrong memory costs more than in a search, and every bar is higher.
"""

from __future__ import annotations

from collections.abc import Iterator

from memlake.recall.conversation import asked_share
from memlake.recall.outdated import outdated
from memlake.recall.pool import Candidate, Pool, best_first
from memlake.recall.search import retired_near, search
from memlake.recall.unasked import Audience, is_person
from memlake.recall.weights import Weights, odds_of, score
from memlake.records import Filter, Hit, Kind, LinkType

NOTES = Filter(kinds=(Kind.FACT, Kind.KNOWLEDGE, Kind.EVENT, Kind.FILE))
WEIGHTS = Weights(expansion=0)  # what a match merely leads to is for a search to find
_TURNS = Filter(kinds=(Kind.TURN,))

_MOST_RECORDS = 5
_MOST_TURNS = 2
_DEPTH = 30  # notes to look through for those that may be shown, and thrice as many turns

# In log-odds above the threshold of a search, tuned on benchmarks/data/facts-tuning.json.
_UNASKED = 0.3
_ROUTINE = 2.5  # more, for a prompt that is plainly a passing order
_NOT_STANDING = 0.5  # more, for events and files
_TURN = 0.9  # more, for turns
_BEHIND_BEST = 1.5  # beside a much better match, a fair one is noise

_PASSING_ORDER = 0.5  # how routine a turn must read to be one
_MOSTLY_ASKED = 0.6  # a turn that only asks has nothing to tell
_FEWEST_TERMS = 5  # without the model, only its brevity gives a passing order away


def recollect(notes: Pool, audience: Audience, threshold: float) -> list[Hit]:
    """`notes` is an empty pool for the prompt, with the filter `NOTES`."""
    routine = notes.meaning.routine if notes.meaning else 0
    bar = odds_of(threshold) + _UNASKED + _ROUTINE * max(routine, 0)
    found = [hit for hit in _notes(notes, bar) if audience.may_see(hit.record)]
    turns = Pool(notes.tx, notes.actor, _TURNS, notes.query, notes.meaning, notes.weights)
    found += [hit for hit in _turns(turns, audience, bar + _TURN) if audience.may_see(hit.record)][
        :_MOST_TURNS
    ]
    least = score(odds_of(max((hit.score for hit in found), default=0)) - _BEHIND_BEST)
    news = [
        hit
        for hit in found
        if (hit.score >= least or hit.record.kind in (Kind.FACT, Kind.KNOWLEDGE))
        and not audience.knows(hit.record)
    ]
    return news[:_MOST_RECORDS]


def _notes(pool: Pool, bar: float) -> list[Hit]:
    """Facts and knowledge, then events and files."""
    hits = search(pool, limit=_DEPTH, threshold=score(bar))
    standing = [hit for hit in hits if hit.record.kind in (Kind.FACT, Kind.KNOWLEDGE)]
    others = [hit for hit in hits if hit not in standing and hit.score >= score(bar + _NOT_STANDING)]
    events = [hit.record for hit in others if hit.record.kind is Kind.EVENT]
    stale = outdated(pool.tx, pool.actor, events, retired_near(pool)) if events else set()
    return standing + [hit for hit in others if hit.record.id not in stale]


def _turns(pool: Pool, audience: Audience, bar: float) -> Iterator[Hit]:
    """A turn is shown without its context, so it must match by itself."""
    tx, actor = pool.tx, pool.actor
    pool.gather(pool.where, 3 * _DEPTH)
    telling = [
        turn
        for turn in best_first(pool.turns())
        if turn.odds >= bar
        and turn.sketch.conversation != audience.conversation
        and _tells_something(pool, turn)
    ][:_DEPTH]
    if not telling:
        return
    records = tx.records.get_many(actor, [turn.sketch.record for turn in telling])
    left_out = outdated(tx, actor, list(records.values()), retired_near(pool))
    # Where a fact was drawn from a turn, the fact speaks for it, edits and all.
    for fact in tx.records.linking_to(actor, records, [LinkType.DERIVED_FROM]):
        if fact.kind in (Kind.FACT, Kind.KNOWLEDGE):
            left_out.update(fact.targets(LinkType.DERIVED_FROM))
    for turn in telling:
        if turn.sketch.record not in left_out:
            yield Hit(record=records[turn.sketch.record], score=score(turn.odds), passage=turn.sketch.text)


def _tells_something(pool: Pool, turn: Candidate) -> bool:
    sketch, meaning = turn.sketch, pool.meaning
    if not is_person(sketch.speaker) or asked_share(sketch.text) > _MOSTLY_ASKED:
        return False
    if meaning and (vectors := pool.tx.index.vectors([sketch.passage], meaning.model)):
        return meaning.routine_of(vectors[sketch.passage]) < _PASSING_ORDER
    return len(sketch.terms.split()) >= _FEWEST_TERMS
