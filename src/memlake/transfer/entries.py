"""The lines of a JSONL export. Each stands alone, so exports can be joined, filtered and merged by git."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memlake.records import Operation, ProjectRef, Record

FORMAT = 1  # every line says which; raise it when an older memlake would misread a line
IMPORTED = "imported"  # the action of an import's own steps in a record's history


@dataclass(frozen=True, kw_only=True)
class Revision:
    """One step of a record's history."""

    operation: Operation
    action: str
    at: datetime
    previous: dict[str, Any] | None = None  # the values that it overwrote, as JSON; None if it was the first


@dataclass(frozen=True, kw_only=True)
class Home:
    """Whose a line is, in an export of a whole store."""

    user: str | None = None  # None for what is shared
    project: ProjectRef | None = None  # None for what is global


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A record with its history or, in an export of a whole store, an operation or a tombstone."""

    record: Record | None = None
    history: tuple[Revision, ...] = ()
    operation: Operation | None = None
    tombstone: str | None = None
    home: Home | None = None


@dataclass(frozen=True)
class Exported:
    """An entry that was read from a file, and the place to name if it is refused."""

    place: str
    entry: Entry


@dataclass(frozen=True)
class Page:
    entries: list[Entry]
    done: int  # how many of the ids that were asked for this covers
