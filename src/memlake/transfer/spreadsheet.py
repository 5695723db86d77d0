"""Keeps a cell's text from being run as a formula or rewritten as a number, in a way that can be reversed."""

from __future__ import annotations

import re

# What starts a formula, full-width forms included; then what would become a number, a date or a truth value.
_REINTERPRETED = re.compile(
    r"'*+(?:[\t\r\n]|\s*+[=+\-@＝＋－＠]|\s*+(?:[\d\s.,:/%$()e+-]++|true|false)\Z)", re.IGNORECASE
)


def guarded(text: str) -> str:
    """The text behind an apostrophe, if it needs one."""
    return f"'{text}" if _REINTERPRETED.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _REINTERPRETED.match(cell) else cell
