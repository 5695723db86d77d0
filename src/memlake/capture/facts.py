"""Candidates on their way into the write path, with their source keys and links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from memlake.capture.candidates import Candidate, Gates
from memlake.records import (
    COMPARED_KINDS,
    Actor,
    Draft,
    Filter,
    Link,
    LinkType,
    Outcome,
    Record,
    Status,
)
from memlake.store import Transaction
from memlake.text.terms import query_terms, terms
from memlake.write.operation import OpenOperation
from memlake.write.writer import Prepared, Writer, new_record

_REASON_IMPORTANCE = 0.3  # a reason matters through the decision that it explains
# Of a statement's terms, the share that Claude's rewording keeps. Two statements on one topic share less.
_REWORDED = 0.6
_MOST_SAVED = 50


class Finding(NamedTuple):
    """A candidate, and the source key that keeps it from being stored twice or coming back."""

    candidate: Candidate
    key: str


class Ready(NamedTuple):
    """A finding after the slow steps, which need no lock."""

    fact: Prepared
    reasons: list[Draft]


def keyed(candidates: Sequence[Candidate], finder: str) -> list[Finding]:
    """Number one message's candidates. No key is made from text, since a key outlives a purge."""
    return [
        Finding(candidate, f"{finder}:{sha256(candidate.source.key.encode()).hexdigest()[:32]}:{number}")
        for number, candidate in enumerate(candidates)
    ]


def was_removed(tx: Transaction, actor: Actor, finding: Finding) -> bool:
    """Whether the user has deleted or purged what this finding became."""
    scope = finding.candidate.scope
    record = tx.records.from_source(actor, scope, finding.key)
    return record.status is Status.DELETED if record else tx.records.is_buried(actor, scope, finding.key)


def prepare(writer: Writer, actor: Actor, finding: Finding) -> Ready:
    candidate = finding.candidate
    fact = Draft(
        text=candidate.text,
        kind=candidate.kind,
        scope=candidate.scope,
        at=candidate.source.at,
        category=candidate.category,
        importance=candidate.importance,
        confidence=candidate.confidence,
        terms=candidate.terms,
        links=(Link(LinkType.REPLACES, candidate.replaces),) if candidate.replaces else (),
        source_key=finding.key,
        conversation=candidate.source.conversation,
    )
    lesser = replace(fact, importance=_REASON_IMPORTANCE, terms=(), links=(), source_key=None)
    return Ready(writer.prepare(actor, [fact])[0], [replace(lesser, text=text) for text in candidate.reasons])


def place_all(writer: Writer, op: OpenOperation, found: list[Ready], origin: Record, gates: Gates) -> None:
    """Store the facts of one turn or event. One that Claude saved in its own words is not stored again."""
    derived = Link(LinkType.DERIVED_FROM, origin.id)
    news = list(found)
    for saved in _saved_by_claude(op, origin, gates) if found else []:
        shares = [_share_reworded(ready.fact.admitted.record, saved) for ready in found]
        if max(shares) >= _REWORDED:
            # Only the closest: beside "staging runs on port X", Claude did not save "production runs on…".
            same = [ready for ready, share in zip(found, shares, strict=True) if share == max(shares)]
            news = [ready for ready in news if ready not in same]
            if derived not in saved.links:
                importance = max(saved.importance, same[0].fact.admitted.record.importance)
                op.update(op.link(saved, derived), "reinforced", importance=importance)
    for ready in news:
        place(writer, op, ready, origin.id)


def _saved_by_claude(op: OpenOperation, turn: Record, gates: Gates) -> list[Record]:
    """What Claude has saved with its tool since a turn, if that can be injected in place of a finding."""
    if turn.conversation is None:
        return []
    where = Filter(kinds=COMPARED_KINDS, statuses=(), conversation=turn.conversation)
    return [
        record
        for record in op.tx.records.page(op.actor, where, limit=_MOST_SAVED)
        if record.source == "mcp" and record.created >= turn.at and gates.allow(record.category)
    ]


def _share_reworded(found: Record, saved: Record) -> float:
    """By words alone, since the worker may have no model. Another number makes it another statement."""
    stated = set(query_terms(found.text))
    missing = stated.difference(terms(" ".join((saved.text, *saved.terms))))
    if not stated or found.targets(LinkType.REPLACES) or any(term[0].isdigit() for term in missing):
        return 0
    return 1 - len(missing) / len(stated)


def place(writer: Writer, op: OpenOperation, ready: Ready, origin: str) -> None:
    """Store a fact and its reasons, each derived from the record `origin`."""
    derived = Link(LinkType.DERIVED_FROM, origin)
    admitted = ready.fact.admitted
    linked = replace(admitted.record, links=(*admitted.record.links, derived))
    written = writer.place(op, ready.fact._replace(admitted=admitted._replace(record=linked)))
    if written.outcome is Outcome.SKIPPED or written.status is not Status.ACTIVE:
        return
    fact = op.tx.records.get(op.actor, written.id)
    for draft in ready.reasons:
        reason = _reason(op, replace(draft, links=(derived,)))
        if reason.status is Status.ACTIVE and reason.id != fact.id:
            fact = op.link(fact, Link(LinkType.BECAUSE, reason.id))


def _reason(op: OpenOperation, draft: Draft) -> Record:
    """Compared by wording alone, since a reason is so like its fact that it might retire it."""
    twins = op.tx.records.worded_as(op.actor, draft.text)
    known = (twin for twin in twins if twin.scope is draft.scope and twin.status is Status.ACTIVE)
    return next(known, None) or op.insert(new_record(op.actor, draft))
