"""Where two versions of a text differ."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence


def common_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many characters, or lines, are the same at the start, and how many more at the end."""
    shorter = min(len(one), len(other))
    head = _longest(shorter, lambda count: one[:count] == other[:count])
    return head, _longest(shorter - head, lambda count: one[-count:] == other[-count:])


def _longest(most: int, agree: Callable[[int], bool]) -> int:
    """Bisects, since comparing slices is a hundred times faster than a loop over their items."""
    return bisect_left(range(1, most + 1), True, key=lambda count: not agree(count))
