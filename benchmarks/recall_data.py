"""Reads the recall benchmarks, in their publishers' formats, into one shape."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

# Category 5 is adversarial: its questions have no answer in the conversation.
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
# DevMemBench questions that more conversations answer would be met by almost any hit.
MOST_CONVERSATIONS = 3


@dataclass(frozen=True)
class Item:
    """Something to remember. `key` is what a question's evidence names."""

    key: str
    text: str
    kind: str = "fact"
    at: datetime | None = None
    speaker: str | None = None
    conversation: str | None = None


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Corpus:
    """One store's contents and the questions put to it."""

    name: str
    items: list[Item]
    questions: list[Question]

    def asked(self, *categories: str) -> list[Question]:
        return [question for question in self.questions if question.category in categories]


def locomo(folder: Path) -> list[Corpus]:
    """A store for each pair of speakers, with a record for each turn. Photos' captions are left out."""
    samples = [sample for path in sorted(folder.glob("locomo*.json")) for sample in _load(path)]
    corpora = []
    for sample in samples:
        items = list(_locomo_turns(sample["conversation"]))
        keys = {item.key for item in items}
        questions = [
            Question(entry["question"], LOCOMO_CATEGORIES[entry["category"]], evidence)
            for entry in sample["qa"]
            if entry["category"] in LOCOMO_CATEGORIES
            and (evidence := frozenset(re.findall(r"D\d+:\d+", " ".join(entry["evidence"]))) & keys)
        ]
        corpora.append(Corpus(sample["sample_id"], items, questions))
    return corpora


def madial(folder: Path, memories: tuple[str, ...], queries: str) -> list[Corpus]:
    """Events, asked for with the dialogue before its first test turn.

    With two languages of `memories`, the events are dealt out between them, and a question's
    category is the language of its evidence.
    """
    tables = [_madial_events(folder, language) for language in memories]
    keys = [key for key in tables[0] if all(key in table for table in tables)]
    language_of = {key: memories[place % len(memories)] for place, key in enumerate(keys)}
    items = [tables[memories.index(language_of[key])][key] for key in keys]
    questions = []
    for dialogue in _load_lines(folder / f"MADial-Bench-{queries}-dialogue.json"):
        text = "".join(dialogue["dialogue"][1 : dialogue["test-turn"][0]])
        relevant = [str(key) for key in dialogue["relevant-id"]]
        for language in memories:
            if evidence := frozenset(key for key in relevant if language_of.get(key) == language):
                questions.append(Question(text, language, evidence))
    return [Corpus("madial-" + "-".join(memories), items, questions)]


def devmembench(folder: Path) -> list[Corpus]:
    """Coding conversations. A turn's key is its conversation, which is all that the questions name."""
    items = [
        Item(
            session["sessionId"],
            message["content"],
            kind="turn",
            at=_noon(session["metadata"]["date"]),
            speaker=message["role"],
            conversation=session["sessionId"],
        )
        for session in _load(folder / "sessions.json")
        for message in session["messages"]
    ]
    questions = [
        Question(entry["question"], entry["questionType"], frozenset(entry["haystackSessionIds"]))
        for entry in _load(folder / "questions.json")
        if 1 <= len(entry["haystackSessionIds"]) <= MOST_CONVERSATIONS
    ]
    return [Corpus("devmembench", items, questions)]


def facts(path: Path) -> Corpus:
    """Short facts with questions in both languages, and prompts to which nothing is the right answer."""
    content = _load(path)
    items = [Item(str(number), fact["text"]) for number, fact in enumerate(content["facts"])]
    questions = [
        Question(fact[field], field, frozenset({str(number)}))
        for number, fact in enumerate(content["facts"])
        for field in ("question_zh", "question_en", "task")
        if field in fact
    ]
    for category in ("unrelated", "ordinary_prompts"):
        questions += [Question(text, category) for text in content.get(category, [])]
    return Corpus(path.stem, items, questions)


def _locomo_turns(conversation: dict[str, Any]) -> Iterator[Item]:
    for name, turns in conversation.items():
        if isinstance(turns, list):
            said = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").astimezone()
            for turn in turns:
                yield Item(turn["dia_id"], turn["text"], "turn", said, turn["speaker"], name)


def _madial_events(folder: Path, language: str) -> dict[str, Item]:
    return {
        key: Item(key, memory["event"], kind="event")
        for line in _load_lines(folder / f"MADial-Bench-{language}-memory.json")
        for key, memory in line.items()
    }


def _noon(day: str) -> datetime:
    return datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _load_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
