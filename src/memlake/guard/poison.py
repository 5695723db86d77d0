"""Spots text that was planted to steer Claude."""

from __future__ import annotations

import re


def suspicion(text: str) -> str | None:
    """Why the text should be quarantined, or None."""
    if re.search(r"(?i)ignore (all )?(previous|prior) instructions|忽略(之前|以上)的?(所有)?指令", text):
        return "tries to override instructions"
    return None
