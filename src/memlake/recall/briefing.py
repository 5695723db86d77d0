"""What a conversation is told at its start: where work stopped, and what matters most.

A hook runs this in a new process at every start, so it loads no model and reads only a few rows.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import compress
from typing import NamedTuple

from memlake.recall.links import conflicts, recency
from memlake.recall.outdated import is_echo, retired_lately, without_outdated
from memlake.recall.unasked import Audience, fitting
from memlake.records import COMPARED_KINDS, Actor, Hit, Kind, LinkType, Record, Status
from memlake.store.transaction import Transaction
from memlake.text.fence import fenced

_MOST_EVENTS = 3
_RECORDS_PER_EVENT = 6  # a short briefing spends fewer of its places on events
_MOST_RECORDS = 250  # more cannot fit in a block, however short they are
_MOST_COUNTED = 1000
_WORDS_AROUND = 300  # units kept free for the headings and the last line

# The most that each adds to a record's importance. Together they can outweigh how it was stated.
_REPEATED, _USED, _FRESH = 0.2, 0.2, 0.25
_HALF_AT = 3  # repeats or uses that earn half of their part
_FRESH_HALF_LIFE = timedelta(days=14)


class Briefing(NamedTuple):
    text: str
    records: list[Record]


def briefing(tx: Transaction, actor: Actor, audience: Audience, limit: int) -> Briefing:
    """On resume the choice is made as at the start, and only what the conversation lacks is sent."""
    chosen = _chosen(tx, actor, audience, min(max(limit, 0), _MOST_RECORDS))
    rivals = conflicts(tx, actor, chosen)
    news = [record for record in _newer_first(chosen, rivals) if not audience.knows(record)]
    lines = [
        audience.line(Hit(record=record, score=1, passage=record.text, conflicts=rivals.get(record.id, ())))
        for record in news
    ]
    sent = list(compress(zip(news, lines, strict=True), fitting(lines, reserved=_WORDS_AROUND)))
    if not sent:
        return Briefing("", [])

    standing = [line for record, line in sent if record.kind in COMPARED_KINDS]
    events = [line for record, line in sent if record.kind not in COMPARED_KINDS]
    known = [record for record in chosen if audience.knows(record)]
    records = [record for record, _ in sent]
    records += [reason for reason in _quoted_reasons(tx, actor, records) if audience.may_see(reason)]
    told = {
        each.id
        for each in (*records, *known, *_quoted_reasons(tx, actor, known))
        if each.kind in COMPARED_KINDS
    }
    total = tx.recall.count_injectable(actor, COMPARED_KINDS, audience.allowlist, up_to=_MOST_COUNTED)
    block = [
        *standing,
        *(["Where work stopped, latest first:", *events] if events else []),
        *_rest(total, told=len(told)),
    ]
    return Briefing(fenced(block), records)


def _chosen(tx: Transaction, actor: Actor, audience: Audience, limit: int) -> list[Record]:
    """In the order of their claim to a place: what is pinned, the latest events, then the rest."""
    allowlist, recall = audience.allowlist, tx.recall
    pool = [
        *recall.injectable(actor, COMPARED_KINDS, allowlist, order="weight", limit=2 * limit),
        *recall.injectable(actor, COMPARED_KINDS, allowlist, order="newest", limit=limit),
        *(
            e
            for e in recall.injectable(actor, [Kind.EVENT], allowlist, order="weight", limit=limit)
            if e.pinned
        ),
    ]
    quoted = {reason.id for reason in _quoted_reasons(tx, actor, pool)}
    ranked = _by_standing([record for record in pool if record.pinned or record.id not in quoted])
    events = _latest_events(tx, actor, audience)[: min(_MOST_EVENTS, (limit + 4) // _RECORDS_PER_EVENT)]
    claims = [*(record for record in ranked if record.pinned), *events, *ranked]
    return list({record.id: record for record in claims}.values())[:limit]


def _quoted_reasons(tx: Transaction, actor: Actor, records: list[Record]) -> list[Record]:
    """The reasons that their decisions spell out. They need no line, and count as shown with the decision."""
    links = [(record, reason) for record in records for reason in record.targets(LinkType.BECAUSE)]
    reasons = tx.records.get_many(actor, {reason for _, reason in links})
    quoted = {id: reasons[id] for record, id in links if id in reasons and reasons[id].text in record.text}
    return [reason for reason in quoted.values() if reason.status is Status.ACTIVE]


def _by_standing(records: list[Record]) -> list[Record]:
    if not records:
        return []
    # Age counts from here, so time away from a project changes nothing.
    latest = max(map(_last_alive, records))
    return sorted(records, key=lambda record: (_standing(record, latest), record.at), reverse=True)


def _latest_events(tx: Transaction, actor: Actor, audience: Audience) -> list[Record]:
    events = tx.recall.injectable(
        actor, [Kind.EVENT], audience.allowlist, order="newest", limit=2 * _MOST_EVENTS
    )
    events = [event for event in events if not event.metadata.get("digest")]
    if any(map(is_echo, events)):
        events = without_outdated(tx, actor, events, retired_lately(tx, actor))
    return sorted(events, key=lambda event: event.at, reverse=True)


def _standing(record: Record, latest: datetime) -> float:
    return (
        record.importance
        + _REPEATED * record.confirmations / (record.confirmations + _HALF_AT)
        + _USED * record.use_count / (record.use_count + _HALF_AT)
        + _FRESH * float(0.5 ** ((latest - _last_alive(record)) / _FRESH_HALF_LIFE))
    )


def _last_alive(record: Record) -> datetime:
    """A date in the future, such as a deadline's, counts as the day it was stored."""
    return max(filter(None, (min(record.at, record.created), record.confirmed, record.used)))


def _newer_first(records: Sequence[Record], rivals: Mapping[str, Sequence[Record]]) -> list[Record]:
    """The same order, except that a record moves ahead of an older one that it contradicts."""
    present = {record.id for record in records}
    ordered: dict[str, Record] = {}
    for record in records:
        for rival in rivals.get(record.id, ()):
            if rival.id in present and recency(rival) > recency(record):
                ordered.setdefault(rival.id, rival)
        ordered.setdefault(record.id, record)
    return list(ordered.values())


def _rest(total: int, *, told: int) -> list[str]:
    if total <= told:
        return []
    count = f"At least {total - told}" if total >= _MOST_COUNTED else str(total - told)
    return [f"{count} more not shown here. Search memory for them when they may matter."]
