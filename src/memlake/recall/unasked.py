"""What the briefing and the per-prompt recall share: what may be injected, and the size of the block."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memlake.recall.render import describe_hit
from memlake.records import Hit, Kind, Record, Scope, is_person
from memlake.store.tables.injections import Shown
from memlake.text.fence import fenced

# Claude Code swaps a hook's context for a short preview when it is longer than this, in UTF-16 units.
_BLOCK_SIZE = 10_000
TURN_WIDTH = 240  # characters of a turn's excerpt


@dataclass(frozen=True)
class Audience:
    """A conversation that is about to be told something."""

    conversation: str
    shown: Shown
    allowlist: Sequence[str] | None

    def may_see(self, record: Record) -> bool:
        if record.metadata.get("autoloaded") is True:
            return False
        if record.category and self.allowlist is not None and record.category not in self.allowlist:
            return False
        if record.kind is Kind.TURN:
            is_own = record.scope is not Scope.SHARED and is_person(record.speaker)
            return is_own and record.conversation != self.conversation
        return True

    def line(self, hit: Hit) -> str:
        """The hit's line, bringing along only what may be injected itself."""
        reasons = tuple(filter(self.may_see, hit.reasons))
        conflicts = tuple(filter(self.may_see, hit.conflicts))
        width = TURN_WIDTH if hit.record.kind is Kind.TURN else None
        return describe_hit(replace(hit, reasons=reasons, conflicts=conflicts), width=width)

    def knows(self, record: Record) -> bool:
        """Whether its context holds the record as it now stands: we put it there, or it came from there."""
        if (injected := self.shown.records.get(record.id)) and injected >= record.updated:
            return True
        since = self.shown.since
        return record.conversation == self.conversation and (since is None or record.created > since)


def fitting(lines: Sequence[str], *, reserved: int = 0) -> list[bool]:
    """Which lines go into a block, the first ones first, if it must keep `reserved` units free."""
    room = _BLOCK_SIZE - 1 - reserved - _size(fenced([]))
    fits = []
    for line in lines:
        size = _size(line) + 1
        fits.append(size <= room)
        room -= size * fits[-1]
    return fits


def _size(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2
