"""The records that come along with a recalled one: its reasons, and what contradicts it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from memlake.records import Actor, LinkType, Record, Status, local
from memlake.store.transaction import Transaction

_MOST = 3  # of each sort for one record; `memlake why` shows them all


def reasons(
    tx: Transaction, actor: Actor, records: Sequence[Record], *, as_of: datetime | None = None
) -> dict[str, tuple[Record, ...]]:
    """By record id. A reason that has since faded or been replaced was still the reason."""
    ids = {record.id: record.targets(LinkType.BECAUSE) for record in records if record.links}
    found = tx.records.get_many(actor, {target for targets in ids.values() for target in targets})
    known = {key: reason for key, reason in found.items() if may_show(reason) and had_begun(reason, as_of)}
    return {
        key: tuple(known[target] for target in targets if target in known)[:_MOST]
        for key, targets in ids.items()
    }


def conflicts(
    tx: Transaction, actor: Actor, records: Sequence[Record], *, as_of: datetime | None = None
) -> dict[str, tuple[Record, ...]]:
    """By record id, the active records that it may contradict, newest first. Either may hold the link."""
    holders = tx.records.linking_to(actor, [record.id for record in records], [LinkType.CONFLICTS])
    targets = tx.records.get_many(
        actor, {target for record in records for target in record.targets(LinkType.CONFLICTS)}
    )
    found = {}
    for record in records if holders or targets else ():
        rivals = {holder.id: holder for holder in holders if record.id in holder.targets(LinkType.CONFLICTS)}
        rivals |= {key: targets[key] for key in record.targets(LinkType.CONFLICTS) if key in targets}
        live = [
            rival for rival in rivals.values() if rival.status is Status.ACTIVE and had_begun(rival, as_of)
        ]
        if live:
            found[record.id] = tuple(sorted(live, key=recency, reverse=True)[:_MOST])
    return found


def recency(record: Record) -> tuple[datetime, datetime]:
    """Which of two records is the newer: the one that became true later, or else was stored later."""
    return record.at, record.created


def may_show(record: Record) -> bool:
    """What was deleted or quarantined must not come back by way of a link."""
    return record.status not in (Status.DELETED, Status.QUARANTINED)


def had_begun(record: Record, as_of: datetime | None) -> bool:
    return as_of is None or record.at <= local(as_of)
