"""From ranked candidates to hits: only what is current, with its reasons and what contradicts it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlake.recall.links import conflicts, reasons
from memlake.recall.outdated import RETIRED, outdated
from memlake.recall.pool import Candidate, Pool, best_first
from memlake.recall.ranking import rank
from memlake.recall.weights import score
from memlake.records import Hit, Kind, Record, Status

_JUST_ABOVE = 0.01  # log-odds
_RETIRED_NEAR = 12


def search(pool: Pool, *, limit: int, threshold: float, exchange: int = 0) -> list[Hit]:
    """`exchange` is how many turns before and after a turn to bring with it."""
    tx, actor = pool.tx, pool.actor
    passing = [candidate for candidate in rank(pool, limit) if score(candidate.odds) >= threshold]
    retired = retired_near(pool) if any(candidate.is_turn for candidate in passing) else []
    records = _first_current(pool, passing, retired, limit)
    rivals = conflicts(tx, actor, list(records.values()), as_of=pool.where.as_of)
    if rivals:
        _put_newer_first(pool, records, rivals)
        rivals = conflicts(tx, actor, list(records.values()), as_of=pool.where.as_of)
    chosen = best_first(pool.candidates[record_id] for record_id in records)[:limit]
    because = reasons(tx, actor, list(records.values()), as_of=pool.where.as_of)
    return [
        Hit(
            record=(record := records[candidate.sketch.record]),
            score=round(score(candidate.odds), 4),
            passage=record.text[candidate.sketch.start : candidate.sketch.stop],
            signals={name: round(odds, 3) for name, odds in candidate.signals.items()},
            reasons=because.get(record.id, ()),
            conflicts=rivals.get(record.id, ()),
            exchange=tuple(_exchange(pool, record, exchange, retired)) if exchange else (),
        )
        for candidate in chosen
    ]


def retired_near(pool: Pool) -> list[Record]:
    """The retired facts that a turn found by this search might restate."""
    tx, actor, meaning = pool.tx, pool.actor, pool.meaning
    if not tx.recall.has_any(actor, RETIRED):
        return []
    matches = tx.index.match(pool.lookup, actor, RETIRED, _RETIRED_NEAR)
    if meaning:
        matches += tx.index.nearest(meaning.probe, meaning.model, actor, RETIRED, _RETIRED_NEAR)
    return list(tx.records.get_many(actor, {match.record for match in matches}).values())


def _first_current(
    pool: Pool, ranked: Sequence[Candidate], retired: Sequence[Record], limit: int
) -> dict[str, Record]:
    current: dict[str, Record] = {}
    while ranked and (room := limit - len(current)):
        batch, ranked = ranked[:room], ranked[room:]
        records = pool.tx.records.get_many(pool.actor, [candidate.sketch.record for candidate in batch])
        turns = [record for record in records.values() if record.kind is Kind.TURN]
        stale = outdated(pool.tx, pool.actor, turns, retired, pool.where)
        current |= {record.id: record for record in records.values() if record.id not in stale}
    return current


def _put_newer_first(pool: Pool, records: dict[str, Record], rivals: dict[str, tuple[Record, ...]]) -> None:
    """Oldest first, so that in a chain of conflicts the newest ends on top. It may add to `records`."""
    for record in sorted(records.values(), key=_age):
        older = pool.candidates[record.id]
        for rival in rivals.get(record.id, ()):
            newer = pool.candidates.get(rival.id)
            if newer and _age(rival) > _age(record):
                newer.add("conflict", max(0.0, older.odds + _JUST_ABOVE - newer.odds))
                records[rival.id] = rival


def _age(record: Record) -> tuple[object, ...]:
    return record.at, record.created


def _exchange(pool: Pool, turn: Record, reach: int, retired: Sequence[Record]) -> Iterator[Record]:
    if turn.kind is not Kind.TURN or turn.conversation is None or turn.position is None:
        return
    around = pool.tx.records.turns(
        pool.actor, turn.conversation, turn.position - reach, turn.position + reach
    )
    stale = outdated(pool.tx, pool.actor, around, retired, pool.where)
    as_of = pool.where.as_of
    for other in around:
        is_shown = other.status in (Status.ACTIVE, turn.status) and other.id not in stale
        if is_shown and not (as_of and other.at > as_of.astimezone()):
            yield other
