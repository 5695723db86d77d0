"""What a prompt brings to mind unasked. For most prompts that is nothing.

Nobody asked, so a wrong memory costs more than in a search, and every bar is higher.
"""

from __future__ import annotations

from memlake.recall.candidate import Candidate, best_first
from memlake.recall.conversation import asked_share, weigh_luck
from memlake.recall.focus import focused
from memlake.recall.pool import Pool
from memlake.recall.search import current, search
from memlake.recall.unasked import TURN_WIDTH, Audience
from memlake.recall.weights import Weights, odds_of, score
from memlake.records import COMPARED_KINDS, Filter, Hit, Kind, LinkType, is_person
from memlake.store.tables.codec import from_micros

NOTES = Filter(kinds=(Kind.FACT, Kind.KNOWLEDGE, Kind.EVENT, Kind.FILE))
WEIGHTS = Weights(expansion=0)  # what a match merely leads to is for a search to find
_TURNS = Filter(kinds=(Kind.TURN,))

_MOST_RECORDS = 5
_MOST_TURNS = 2
_DEPTH = 15  # notes to look through for those that may be shown, and thrice as many turns

# In log-odds above the threshold of a search, tuned on benchmarks/data/facts-tuning.json.
_UNASKED = 0.2
_ROUTINE = 2.0  # more, for a prompt that is plainly a passing order
_NOT_STANDING = 0.5  # more, for events and files
_TURN = 0.6  # more, for turns
_BEHIND_BEST = 2.0  # beside a much better match, a fair one is noise
_AS_WELL = 1.0  # how far behind a turn a newer fact may be, and still speak in its place

# By the reference's reading, a text is no passing order below the first, and surely one above the last.
_NOT_ROUTINE, _PASSING_ORDER, _SURELY_ROUTINE = 0.3, 0.45, 0.65
_MOSTLY_ASKED = 0.6  # a turn that only asks has nothing to tell
_SHORTEST_STATEMENT = 32  # bytes; without the model, only its brevity gives a passing order away


def recollect(notes: Pool, audience: Audience, threshold: float) -> list[Hit]:
    """`notes` is an empty pool for the prompt, with the filter `NOTES`. Facts and knowledge come first."""
    bar = odds_of(threshold) + _UNASKED + _ROUTINE * _routine(notes)
    hits = [hit for hit in search(notes, limit=_DEPTH, threshold=score(bar)) if audience.may_see(hit.record)]
    best = odds_of(hits[0].score) if hits else bar
    standing = [
        hit for hit in hits if hit.record.kind in COMPARED_KINDS and hit.score >= score(best - _BEHIND_BEST)
    ]
    least = score(max(bar + _NOT_STANDING, best - _BEHIND_BEST))
    others = [hit for hit in hits if hit.record.kind not in COMPARED_KINDS and hit.score >= least]

    turns = Pool(notes.tx, notes.actor, _TURNS, notes.query, notes.meaning, notes.weights)
    said = _said_before(turns, audience, max(bar + _TURN, best - _BEHIND_BEST), standing)[:_MOST_TURNS]
    return [hit for hit in (*standing, *others, *said) if not audience.knows(hit.record)][:_MOST_RECORDS]


def _routine(pool: Pool) -> float:
    """From 0 to 1, for a prompt that is plainly a passing order."""
    reading = pool.meaning.reference.routine(pool.meaning.vector) if pool.meaning else 0
    return min(max((reading - _NOT_ROUTINE) / (_SURELY_ROUTINE - _NOT_ROUTINE), 0), 1)


def _said_before(pool: Pool, audience: Audience, bar: float, facts: list[Hit]) -> list[Hit]:
    """The person's own turns. Each is shown without its context, so it must match by itself."""
    pool.gather(pool.where, 3 * _DEPTH)
    weigh_luck(pool)
    matching = [
        turn
        for turn in best_first(pool.turns())
        if turn.odds >= bar and not _is_overtaken(turn, facts) and _tells_something(pool, turn)
    ]
    records = pool.tx.records.get_many(pool.actor, [turn.sketch.record for turn in matching])
    allowed = {turn.id for turn in current(pool, list(filter(audience.may_see, records.values())))}
    allowed -= _spoken_for(pool, audience, allowed, facts)
    hits: dict[str, Hit] = {}  # by text, since people repeat themselves
    for turn in matching:
        if turn.sketch.record in allowed:
            passage = focused(turn.sketch.text, turn.held, TURN_WIDTH)
            hits.setdefault(
                passage, Hit(record=records[turn.sketch.record], score=score(turn.odds), passage=passage)
            )
    return list(hits.values())


def _is_overtaken(turn: Candidate, facts: list[Hit]) -> bool:
    """What was settled later, and answers about as well, may be the correction of what was said."""
    said = from_micros(turn.sketch.at)
    return any(hit.record.at > said and hit.score >= score(turn.odds - _AS_WELL) for hit in facts)


def _spoken_for(pool: Pool, audience: Audience, turns: set[str], facts: list[Hit]) -> set[str]:
    """The turns whose fact is recalled in their place, or may not be injected at all."""
    recalled = {hit.record.id for hit in facts}
    return {
        source
        for fact in pool.tx.records.linking_to(pool.actor, turns, [LinkType.DERIVED_FROM])
        if fact.id in recalled or not audience.may_see(fact)
        for source in fact.targets(LinkType.DERIVED_FROM)
    }


def _tells_something(pool: Pool, turn: Candidate) -> bool:
    sketch, meaning = turn.sketch, pool.meaning
    if not is_person(sketch.speaker) or asked_share(sketch.text) > _MOSTLY_ASKED:
        return False
    if meaning and (vectors := pool.tx.index.vectors([sketch.passage], meaning.model)):
        return meaning.reference.routine(vectors[sketch.passage]) < _PASSING_ORDER
    return len(sketch.text.encode()) >= _SHORTEST_STATEMENT
