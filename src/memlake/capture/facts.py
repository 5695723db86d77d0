"""Candidates on their way into the write path, with their source keys and links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from memlake.capture.candidates import Candidate
from memlake.records import Actor, Draft, Link, LinkType, Status
from memlake.store import Transaction
from memlake.write.operation import OpenOperation
from memlake.write.writer import Prepared, Writer

_REASON_IMPORTANCE = 0.3  # a reason matters through the decision that it explains


class Finding(NamedTuple):
    """A candidate, and the source key that keeps it from being stored twice or coming back."""

    candidate: Candidate
    key: str


class Ready(NamedTuple):
    """A finding after the slow steps, which need no lock."""

    fact: Prepared
    reasons: list[Prepared]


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
    reasons = [
        replace(
            fact,
            text=text,
            importance=_REASON_IMPORTANCE,
            terms=(),
            links=(),
            source_key=f"{finding.key}:{number}",
        )
        for number, text in enumerate(candidate.reasons)
    ]
    prepared = writer.prepare(actor, [fact, *reasons])
    return Ready(prepared[0], prepared[1:])


def place(writer: Writer, op: OpenOperation, ready: Ready, origin: str) -> None:
    """Store a fact and its reasons, each derived from the record `origin`."""
    derived = Link(LinkType.DERIVED_FROM, origin)
    reasons = [writer.place(op, _linked(reason, [derived])) for reason in ready.reasons]
    because = [Link(LinkType.BECAUSE, reason.id) for reason in reasons if reason.status is Status.ACTIVE]
    writer.place(op, _linked(ready.fact, [derived, *because]))


def _linked(prepared: Prepared, links: Sequence[Link]) -> Prepared:
    record = prepared.admitted.record
    admitted = prepared.admitted._replace(record=replace(record, links=(*record.links, *links)))
    return prepared._replace(admitted=admitted)
