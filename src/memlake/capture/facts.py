"""Candidates on their way into the write path, with their source keys and links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from memlake.capture.candidates import Candidate
from memlake.records import Actor, Draft, Link, LinkType, Outcome, Record, Status
from memlake.store import Transaction
from memlake.write.operation import OpenOperation
from memlake.write.writer import Prepared, Writer, new_record

_REASON_IMPORTANCE = 0.3  # a reason matters through the decision that it explains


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
