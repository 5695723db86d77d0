"""How much a memory matters, from 0 to 1, going by how it was stated and how often.

Real use and recency change with every day, so they are weighed when it is ranked or may fade.
"""

from __future__ import annotations

import re

from memlake.records import COMPARED_KINDS, Kind

NEUTRAL = 0.5

# The first that fits decides. Only their order matters, and that a passing remark ranks below a plain fact.
_WORDINGS = (
    (0.9, r"\b(?:important|critical|crucial|under no circumstances)\b|重要|切记|千万|务必|严禁|绝对不"),
    (0.3, r"\b(?:maybe|perhaps|might|probably|for now|temporar\w+|not sure)\b|也许|可能|大概|暂时|临时"),
    (
        0.8,
        r"\b(?:always|never|must|do not|don't|forbidden|remember)\b|必须|禁止|不要|不得|不能|一律|始终|记住",
    ),
    (
        0.7,
        r"\b(?:decided|chose|agreed|settled on|switched|no longer|from now on)\b|决定|选了|约定|改用|不再",
    ),
    (0.6, r"\b(?:prefers?|likes?|dislikes?|wants?)\b|偏好|喜欢|希望|讨厌"),
)
_OPENING = 300  # characters; a long text is not important for having "must" somewhere in it
_GAIN = 0.15  # of what is left up to 1: six repeats lift a plain fact to the rank of a rule


def stated(text: object, kind: Kind) -> float:
    if kind not in COMPARED_KINDS or not isinstance(text, str):  # validation comes later
        return NEUTRAL
    opening = text[:_OPENING].lower()
    return next((value for value, pattern in _WORDINGS if re.search(pattern, opening, re.ASCII)), NEUTRAL)


def repeated(known: float, restated: float) -> float:
    return round(max(restated, known + (1 - known) * _GAIN), 4)
