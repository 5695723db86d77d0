"""Which events and turns have faded. Facts, knowledge, files and whatever is pinned never do."""

from __future__ import annotations

import math
from collections.abc import Iterator
from datetime import datetime, timedelta

from memlake.config import Config
from memlake.records import Actor, Filter, Kind, Record, Scope, now
from memlake.store import Transaction
from memlake.write.importance import NEUTRAL

FADED = 0.25  # two half-lives, for a record of ordinary importance that was never used

_FADING = (Kind.EVENT, Kind.TURN)


def faded(tx: Transaction, actor: Actor, scope: Scope, config: Config) -> Iterator[Record]:
    """The clock stops at the scope's latest event or turn, so nothing fades while nobody works there."""
    latest = tx.records.page(actor, Filter(kinds=_FADING, scopes=(scope,), until=now()), limit=1)
    if not latest:
        return
    present = latest[0].at
    for record in tx.records.each(actor, Filter(kinds=_FADING, scopes=(scope,), pinned=False, until=present)):
        if strength(record, present, config) < FADED:
            yield record


def strength(record: Record, present: datetime, config: Config) -> float:
    """Halves with each half-life since its last use. Every doubling of its uses adds one to that span."""
    is_lasting = record.kind == Kind.TURN or is_digest(record)
    half_life = config.turn_half_life_days if is_lasting else config.event_half_life_days
    half_life *= 1 + math.log2(1 + record.use_count)
    born = record.created if is_digest(record) else record.at  # a digest of last year is itself new
    idle = max(present - max(born, record.used or born), timedelta(0)) / timedelta(days=1)
    return float(record.importance / NEUTRAL * 0.5 ** (idle / half_life))


def is_digest(record: Record) -> bool:
    return record.kind == Kind.EVENT and record.metadata.get("digest") is True
