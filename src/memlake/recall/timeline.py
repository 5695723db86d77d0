"""What happened lately, newest first: the answer to "where did we stop?"."""

from __future__ import annotations

from dataclasses import replace

from memlake.recall.outdated import outdated, retired_lately
from memlake.records import Actor, Filter, Kind, Record
from memlake.store.transaction import Transaction

_HAPPENINGS = (Kind.EVENT, Kind.FACT, Kind.KNOWLEDGE)
_LAST_WORDS = 2  # the last request and its answer


def timeline(tx: Transaction, actor: Actor, where: Filter, limit: int) -> list[Record]:
    """Events and what was settled, with the last turns if no event sums them up yet."""
    if where.kinds or where.conversation is not None:
        records = tx.records.page(actor, where, limit=limit)
    else:
        records = tx.records.page(actor, replace(where, kinds=_HAPPENINGS), limit=limit)
        summed_up = {record.conversation for record in records if record.kind is Kind.EVENT}
        last = tx.records.page(actor, replace(where, kinds=(Kind.TURN,)), limit=_LAST_WORDS)
        records += [turn for turn in last if turn.conversation not in summed_up]
    # Events stay: they are dated history, even where what they tell of has changed since.
    turns = [record for record in records if record.kind is Kind.TURN]
    stale = outdated(tx, actor, turns, retired_lately(tx, actor), where) if turns else set()
    current = (record for record in records if record.id not in stale)
    return sorted(current, key=lambda record: record.at, reverse=True)[:limit]
