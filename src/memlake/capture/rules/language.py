"""Loads a language's wording from its TOML file beside this one.

Wording is regular expressions that ignore case: one on each line, continued on indented lines, any of which
may match. `<NAME>` stands for an earlier entry of `[words]`. Text in quotes or backticks is matched as `XXX`.
"""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

Pattern = re.Pattern[str]

# All were set on benchmarks/data/extraction-tuning.json. At the default threshold of 0.7, a statement
# without a cue ("plain") needs two kinds of support, a hint needs one, and a fair cue bears no doubt.
CONFIDENCES = {"sure": 0.9, "good": 0.8, "fair": 0.7, "hint": 0.6, "plain": 0.5}
WEIGHTS = {"support": 0.1, "doubt": -0.15, "strong doubt": -0.35, "veto": -1.0}
MOST_SUPPORT = 0.2


class Sort(StrEnum):
    PREFERENCE = "preference"
    DECISION = "decision"
    CONSTRAINT = "constraint"
    CORRECTION = "correction"


class Cue(NamedTuple):
    """Wording that marks a lasting statement."""

    sort: Sort
    confidence: float
    wording: Pattern
    example: str


class Modifier(NamedTuple):
    """Wording that makes a statement more or less likely to last."""

    weight: float
    wording: Pattern
    example: str


@dataclass(frozen=True, kw_only=True)
class Language:
    remember: Pattern  # a request to remember what follows it, or else what came before
    standing: Pattern  # "from now on": makes a rule of an order or a polite question
    question: Pattern  # a clause that asks
    request: Pattern  # the start of a question that is really an order
    errand: Pattern  # a clause that orders something done once
    commission: Pattern  # a sentence that orders something made; what follows it specifies that thing
    general: Pattern  # shows that a statement after a commission reaches beyond it
    filler: Pattern  # words before a statement that add nothing to it
    afterthought: Pattern  # a sentence that only qualifies the one before
    reason: Pattern  # leads from a statement to its reason
    everywhere: Pattern  # the statement holds in every project
    architecture: Pattern
    cues: tuple[Cue, ...]
    modifiers: tuple[Modifier, ...]


@cache
def load(name: str) -> Language:
    entries = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    words: dict[str, str] = {}

    def expanded(wording: str) -> str:
        source = re.sub(r"\n +", "", wording.strip("\n")).replace("\n", "|")
        return re.sub(r"<([A-Z]+)>", lambda word: f"(?:{words[word[1]]})", source)

    def compiled(wording: str) -> Pattern:
        return re.compile(expanded(wording), re.IGNORECASE)

    for word, wording in entries["words"].items():
        words[word] = expanded(wording)
    return Language(
        **{role: compiled(wording) for role, wording in entries["patterns"].items()},
        cues=tuple(
            Cue(Sort(cue["sort"]), CONFIDENCES[cue["confidence"]], compiled(cue["wording"]), cue["example"])
            for cue in entries["cue"]
        ),
        modifiers=tuple(
            Modifier(WEIGHTS[modifier["weight"]], compiled(modifier["wording"]), modifier["example"])
            for modifier in entries["modifier"]
        ),
    )
