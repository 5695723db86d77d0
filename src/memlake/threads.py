"""Using more than one core, for work that lets go of the interpreter's lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# memlake works in the background of someone's editor, so it leaves a large machine's other cores alone.
_MOST_CORES = 4


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_CORES)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(ahead(work, items, threads=cores()))


def ahead(work: Callable[[Item], Result], items: Iterable[Item], *, threads: int = 1) -> Iterator[Result]:
    """Like `map`, but later results are worked out while the caller is busy with earlier ones."""
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()  # which says where a server's warnings go
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(lambda item: context.copy().run(work, item), items)
