"""Chooses whose records to take from a file that holds several projects or users."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memlake.errors import InputError
from memlake.transfer.items import Notice

_NAMES_SHOWN = 12


def choose(path: Path, counts: Counter[str], asked: tuple[str, ...], likely: str, noun: str) -> set[str]:
    """Those asked for; else the likely one; else the only one. Mixing owners is never a guess."""
    if missing := [name for name in asked if name not in counts]:
        raise InputError(f"{path} has no {noun} {missing[0]!r}. It has: {_listed(counts)}.")
    if asked or len(counts) <= 1:
        return set(asked or counts)
    if likely in counts:
        return {likely}
    raise InputError(f"{path} holds several {noun}s: {_listed(counts)}. Choose with --from NAME.")


def left_out(path: Path, counts: Counter[str], chosen: set[str], noun: str) -> Iterator[Notice]:
    if others := Counter({name: count for name, count in counts.items() if name not in chosen}):
        yield Notice(f"{path}: left out other {noun}s: {_listed(others)}. --from NAME takes one.")


def _listed(counts: Counter[str]) -> str:
    shown = ", ".join(f"{name} ({count})" for name, count in counts.most_common(_NAMES_SHOWN))
    return shown + (f" and {len(counts) - _NAMES_SHOWN} more" if len(counts) > _NAMES_SHOWN else "")
