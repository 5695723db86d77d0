"""Runs an import's changes as one operation in many short transactions, so that other writers get a turn."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable

from memlake.records import Actor
from memlake.write.operation import OpenOperation
from memlake.write.writer import Writer

Step = Callable[[OpenOperation], None]

_SLICE_SECONDS = 0.05  # well inside what a hook waits for the write lock
_PAUSE_SECONDS = 0.003  # a writer who waits for SQLite's lock tries every millisecond


def in_slices(writer: Writer, actor: Actor, operation: str, steps: Iterable[Step]) -> None:
    waiting = deque(steps)
    while waiting:
        with writer.operation(actor, "import", resume=operation) as op:
            deadline = time.monotonic() + _SLICE_SECONDS
            waiting.popleft()(op)
            while waiting and time.monotonic() < deadline:
                waiting.popleft()(op)
        if waiting:
            time.sleep(_PAUSE_SECONDS)
