"""Promotes what keeps coming up, in events or in the person's own words, to a fact."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from memlake.config import Config
from memlake.records import Actor, Draft, Filter, Kind, Link, LinkType, Record, Scope, Status, local, now
from memlake.store import Transaction
from memlake.store.tables.records import wording
from memlake.upkeep.digests import SOURCE
from memlake.upkeep.forgetting import is_digest
from memlake.write.compare import parse
from memlake.write.compare.statement import CHOSEN, Slot
from memlake.write.effects import effects_of
from memlake.write.topics import COMPARED_KINDS
from memlake.write.writer import new_record

_OCCASIONS = 3  # twice may be chance
_WINDOW = timedelta(days=180)  # wide enough to catch what happens monthly
_LENGTHS = range(6, 300)  # characters
_MOST_SOURCES = 10
_CONFIDENCE = 0.7  # nobody said "remember"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_QUESTION = re.compile(r"[?？吗呢]\W*$")
_RULE = re.compile(r"\b(?:always|never|prefer)\b|一律|始终|禁止|偏好", re.IGNORECASE | re.ASCII)
_ABOUT_US = re.compile(r"(?:we|our|the)\b|我们|项目", re.IGNORECASE | re.ASCII)


class _Mention(NamedTuple):
    at: datetime
    record: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Promotion:
    text: str
    scope: Scope
    at: datetime
    sources: list[str]

    def draft(self) -> Draft:
        links = tuple(Link(LinkType.DERIVED_FROM, source) for source in self.sources)
        return Draft(
            text=self.text, scope=self.scope, at=self.at, confidence=_CONFIDENCE, links=links, source=SOURCE
        )


def planned(tx: Transaction, actor: Actor, scope: Scope, config: Config) -> Iterator[Promotion]:
    kinds = (Kind.EVENT, Kind.TURN) if config.extraction_enabled and config.auto_extract else (Kind.EVENT,)
    where = Filter(
        kinds=kinds, statuses=(Status.ACTIVE, Status.ARCHIVED), scopes=(scope,), since=now() - _WINDOW
    )
    occasions: dict[tuple[Kind, str], dict[object, _Mention]] = defaultdict(dict)
    for record in tx.records.each(actor, where):
        occasion = record.conversation or local(record.at).date()
        for text in _remarks(record, actor):
            occasions[record.kind, wording(text)][occasion] = _Mention(record.at, record.id, text)
    for (kind, _), mentions in occasions.items():
        if len(mentions) >= _OCCASIONS:
            latest = sorted(mentions.values())[-_MOST_SOURCES:]
            sources = [mention.record for mention in latest]
            promotion = Promotion(text=latest[-1].text, scope=scope, at=latest[-1].at, sources=sources)
            if (kind == Kind.EVENT or _is_standing(promotion.text)) and _is_news(tx, actor, promotion):
                yield promotion


def _remarks(record: Record, actor: Actor) -> list[str]:
    """Events that sum up a conversation, an exchange or a week only repeat what was said in it."""
    if record.author != actor.user:
        return []
    if record.kind == Kind.TURN:
        texts = _SENTENCE_END.split(record.text) if record.speaker in ("user", actor.user) else []
    else:
        is_summary = (
            record.conversation or is_digest(record) or (record.source_key or "").startswith("block:")
        )
        texts = [] if is_summary else [record.text]
    return [text.strip() for text in texts if len(text) in _LENGTHS]


def _is_standing(sentence: str) -> bool:
    """A rule or a choice, and not a passing order such as "run the tests", however often it is given."""
    statement = parse(sentence)
    if _QUESTION.search(sentence) or statement.past or len(statement.words) < 2:
        return False
    has_subject = bool(_ABOUT_US.match(sentence)) or statement.words[0].slot is Slot.SUBJECT
    has_choice = any(word.family and word.slot in CHOSEN for word in statement.words)
    return bool(_RULE.search(sentence)) or (has_subject and has_choice)


def _is_news(tx: Transaction, actor: Actor, promotion: Promotion) -> bool:
    """Not if it is known, or was known and then replaced or deleted."""
    derived = tx.records.linking_to(actor, promotion.sources, [LinkType.DERIVED_FROM])
    if tx.records.worded_as(actor, promotion.text) or any(each.kind in COMPARED_KINDS for each in derived):
        return False
    effects = effects_of(tx, actor, new_record(actor, promotion.draft()))
    return not (effects.twin or effects.successor)
