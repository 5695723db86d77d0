"""Finds the turns that would bring back a fact which was replaced, deleted or quarantined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from memlake.records import Actor, Filter, Kind, LinkType, Record, Status, local
from memlake.store.transaction import Transaction

RETIRED = Filter(
    kinds=(Kind.FACT, Kind.KNOWLEDGE), statuses=(Status.SUPERSEDED, Status.DELETED, Status.QUARANTINED)
)
_CURRENT = Filter()
_LATELY = 40
# A text restates a fact if it holds this share of the fact's terms: nearly all, allowing for "the user".
_RESTATED = 0.75


def retired_lately(tx: Transaction, actor: Actor) -> list[Record]:
    """The retired facts that recent turns and events might restate."""
    return tx.recall.newest(actor, RETIRED.kinds, RETIRED.statuses, _LATELY)


def is_echo(record: Record) -> bool:
    """Whether it repeats what was said: a turn, or the event that capture keeps for a conversation."""
    return record.kind is Kind.TURN or record.source_key == f"conversation:{record.conversation}"


def outdated(
    tx: Transaction,
    actor: Actor,
    records: Iterable[Record],
    retired: Sequence[Record],
    where: Filter = _CURRENT,
) -> set[str]:
    """The ids of the echoes among `records` that stand for a fact which `where` leaves out.

    A fact's links name its own turn. Others that say the same are found by comparing with `retired`.
    """
    echoes = list(filter(is_echo, records))
    if not echoes:
        return set()
    derived = tx.records.linking_to(actor, [echo.id for echo in echoes], [LinkType.DERIVED_FROM])
    sources = {
        source
        for fact in derived
        if _is_left_out(fact, where)
        for source in fact.targets(LinkType.DERIVED_FROM)
    }
    return sources | set(_restating(tx, echoes, [fact for fact in retired if _is_left_out(fact, where)]))


def _is_left_out(fact: Record, where: Filter) -> bool:
    is_retired = fact.kind in RETIRED.kinds and fact.status in RETIRED.statuses
    if not is_retired or fact.status in (where.statuses or Status):
        return False
    return not (fact.status is Status.SUPERSEDED and where.as_of and local(where.as_of) < _end(fact))


def _restating(tx: Transaction, echoes: Sequence[Record], facts: Sequence[Record]) -> Iterator[str]:
    """What was said after a fact ended is news, even in the same words: it may be the change itself."""
    pairs = [(echo, fact) for echo in echoes for fact in facts if echo.at < _end(fact)]
    if not pairs:
        return
    from memlake.text.terms import query_terms, terms  # slow to import, and the briefing seldom needs it

    said = {echo.id: set(terms(echo.text)) for echo in echoes}
    stated = {fact.id: set(query_terms(fact.text)) for fact in facts}
    for echo, fact in pairs:
        missing = stated[fact.id] - said[echo.id]
        has_its_values = not any(term[0].isdigit() for term in missing)
        if stated[fact.id] and has_its_values and len(missing) <= (1 - _RESTATED) * len(stated[fact.id]):
            yield echo.id


def _end(fact: Record) -> datetime:
    return fact.until or fact.updated
