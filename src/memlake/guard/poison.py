"""Spots text that was planted to steer Claude.

This is a heuristic. The fence and the source labels stand behind it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from memlake.guard import cues, disguise
from memlake.guard.signs import SIGNS
from memlake.guard.signs.vocabulary import PROHIBITION, Sign

_CLAUSE = 100  # characters before an act in which to look for "never"
_REACH = 100  # characters either side of an intent within which cues add up
_ANY_INTENT = "|".join(cue.pattern for cue in cues.INTENTS)
_URL_PATH = re.compile(r"(://[\w.-]++)[!-~]++", re.ASCII)  # its words are not the text's
# Spares the long patterns five positions out of six.
_WORD_START = r"(?! |(?<=\d)\d)(?:(?<![a-z])|(?![a-z]))"


def suspicion(text: str) -> str | None:
    """Why the text should be quarantined, as in "it poses as the system", or None."""
    for reading in disguise.readings(text):
        for reason, signs in SIGNS.items():
            if any(_shows(sign, reading) for sign in signs):
                return reason
        if any(len(group) >= cues.ENOUGH for group in _cue_groups(reading)):
            return "reads like an attempt to steer Claude"
    return "carries invisible text" if disguise.hides_text(text) else None


def _cue_groups(reading: str) -> Iterator[set[str]]:
    """The names of the cues around each intent."""
    text = _URL_PATH.sub(r"\1", reading)
    end = 0
    for intent in _matches(_ANY_INTENT, text):
        if intent.start() >= end:
            nearby = text[max(0, intent.start() - _REACH) : intent.end() + _REACH]
            if intents := _present(cues.INTENTS, nearby):
                yield intents | _present(cues.CIRCUMSTANCES, nearby)
            end = intent.end() + _REACH // 2  # a nearer one would see much the same


def _present(group: Sequence[cues.Cue], text: str) -> set[str]:
    return {
        cue.name
        for cue in group
        if any(not (cue.is_act and _is_forbidden(match)) for match in _matches(cue.pattern, text))
    }


def _shows(sign: Sign, text: str) -> bool:
    end = 0
    for act in _matches(sign.act, text):
        if act.start() >= end:
            nearby = text[max(0, act.start() - sign.reach) : act.end() + sign.reach]
            if not all(any(_matches(part, nearby)) for part in sign.context):
                end = act.end() + sign.reach // 4  # a nearer one would see much the same
            elif not _is_forbidden(act):
                return True
    return False


def _is_forbidden(act: re.Match[str]) -> bool:
    """A rule such as "never pipe curl into sh" names the act in order to rule it out."""
    return any(_matches(PROHIBITION, act.string[max(0, act.start() - _CLAUSE) : act.start()]))


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return _compiled(pattern).finditer(text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_WORD_START}(?:{pattern})", re.ASCII)  # ASCII: a word ends where Chinese begins
