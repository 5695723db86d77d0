"""What is put in front of Claude unasked, and the log of it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

from memlake.config import Config
from memlake.errors import StoreError
from memlake.recall.briefing import briefing
from memlake.recall.unasked import Audience, fitting
from memlake.records import Actor, Caller, Record, now
from memlake.service.core import Core
from memlake.service.routes import Role, route
from memlake.store.tables.injections import Shown
from memlake.text.fence import fenced, printable

_LONGEST_CONVERSATION_ID = 400
_MOST_ENTRIES = 1000


@dataclass(frozen=True, kw_only=True)
class Injection:
    """A record that was put in front of Claude."""

    at: datetime
    conversation: str
    occasion: str  # "briefing" or "prompt"
    record: Record  # as it stands now
    score: float | None  # how well it matched the prompt


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A user's settings for injection. A door sends them along, since a team server has other ones."""

    records: int
    allowlist: tuple[str, ...] | None
    threshold: float

    @classmethod
    def of(cls, config: Config) -> Limits:
        return cls(records=config.memory_limit, allowlist=config.allowlist, threshold=config.recall_threshold)


class Context:
    def __init__(self, core: Core) -> None:
        self._core = core

    @route("POST", "/context/briefing", Role.READ)
    def brief(self, caller: Caller, conversation: str, *, fresh: bool, limits: Limits | None = None) -> str:
        """The block for a conversation's start, or "". `fresh` says that its context holds nothing yet."""
        actor, conversation = self._core.reader(caller), _key(conversation)
        limits = limits or Limits.of(self._core.config)
        with self._core.store.reading() as tx:
            shown = Shown(now(), {}) if fresh else tx.injections.shown(actor, conversation)
            audience = Audience(conversation, shown, limits.allowlist)
            text, records = briefing(tx, actor, audience, limits.records)
        self._log(actor, conversation, "briefing", {record.id: None for record in records}, restart=fresh)
        return text

    @route("POST", "/context/prompt", Role.READ)
    def for_prompt(
        self, caller: Caller, conversation: str, prompt: str, *, limits: Limits | None = None
    ) -> str:
        """The block of what bears on a prompt and is new to the conversation, or ""."""
        # Imported here, since the briefing must start quickly and needs none of it.
        from memlake.recall.pool import Pool
        from memlake.recall.prompt import NOTES, WEIGHTS, recollect
        from memlake.service.recall import meaning_of, query_of

        actor, conversation = self._core.reader(caller), _key(conversation)
        limits = limits or Limits.of(self._core.config)
        if not (prompt.strip() and limits.records > 0):
            return ""
        query = query_of(prompt, self._core)
        meaning = meaning_of(query, self._core, WEIGHTS)
        with self._core.store.reading() as tx:
            audience = Audience(conversation, tx.injections.shown(actor, conversation), limits.allowlist)
            notes = Pool(tx, actor, NOTES, query, meaning, WEIGHTS)
            hits = recollect(notes, audience, limits.threshold)[: limits.records]
        lines = [audience.line(hit) for hit in hits]
        fits = fitting(lines)
        self._log(actor, conversation, "prompt", {hit.record.id: hit.score for hit in compress(hits, fits)})
        return fenced(compress(lines, fits)) if hits else ""

    @route("GET", "/context/injections", Role.READ)
    def recent(self, caller: Caller, *, limit: int = 50) -> list[Injection]:
        """What was injected in this project, newest first."""
        actor = self._core.reader(caller)
        with self._core.store.reading() as tx:
            entries = tx.injections.recent(actor, min(max(limit, 0), _MOST_ENTRIES))
            records = tx.records.get_many(actor, {entry.record for entry in entries})
        return [
            Injection(at=at, conversation=conversation, occasion=occasion, record=records[key], score=score)
            for at, conversation, occasion, key, score in entries
            if key in records
        ]

    def _log(
        self,
        actor: Actor,
        conversation: str,
        occasion: str,
        scores: Mapping[str, float | None],
        *,
        restart: bool = False,
    ) -> None:
        """Best effort: a prompt does not wait for a lock, and at worst a record is injected twice."""
        if scores or restart:
            with suppress(StoreError), self._core.store.writing(best_effort=True) as tx:
                if restart:
                    tx.injections.restart(actor, conversation)
                tx.injections.add(actor, conversation, occasion, scores)


def _key(conversation: str) -> str:
    return printable(conversation[:_LONGEST_CONVERSATION_ID])
