"""Reads a message sentence by sentence, and weighs each statement's cues against its doubts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from memlake.capture.candidates import Candidate, Message
from memlake.capture.rules.language import CONFIDENCES, MOST_SUPPORT, WEIGHTS, Language, Pattern, Sort, load
from memlake.records import Scope
from memlake.text.prose import is_pleasantry, masked, paragraphs, sentences

# Beyond these, a sentence is pasted data and a message a pasted document, not something said in passing.
_LONGEST_SENTENCE = 400
_MOST_STATEMENTS = 10
_SHORTEST_BYTES = 9  # "use tabs." or three Chinese characters
_SHORTEST_REASON_BYTES = 12
_HIGHEST_CONFIDENCE = 0.95  # only "remember" is certain

# What it costs to forget one: a broken constraint does harm, an ignored preference only annoys.
_IMPORTANCE = {Sort.CONSTRAINT: 0.8, Sort.CORRECTION: 0.7, Sort.DECISION: 0.7, Sort.PREFERENCE: 0.6}
_EXPLICIT_IMPORTANCE = 0.8
_TERMS = {
    Sort.PREFERENCE: ("preference", "偏好"),
    Sort.DECISION: ("decision", "决定"),
    Sort.CONSTRAINT: ("constraint", "约束"),
    Sort.CORRECTION: ("correction", "更正"),
}

_HAN = re.compile("[一-鿿]")
_CLAUSE_END = re.compile(r"[,;]\s+|[，；]\s*|[,;](?=[一-鿿])|\s[—–-]\s")
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|this|these|those)\b|^that|它|这样|那样", re.IGNORECASE)
_PAUSES = " ,;，；—–-"


def extract(message: Message) -> list[Candidate]:
    """What the person stated that should outlast the conversation. Claude's words yield nothing."""
    if not message.from_person:
        return []
    found = list({candidate.text: candidate for candidate in _candidates(message)}.values())
    inferred = [candidate for candidate in found if not candidate.explicit]
    surplus = sorted(inferred, key=attrgetter("confidence"), reverse=True)[_MOST_STATEMENTS:]
    return [candidate for candidate in found if candidate not in surplus]


def _candidates(message: Message) -> Iterator[Candidate]:
    before = ""  # what "Remember that." refers to
    announced = False  # "Remember these:" holds for the rest of its paragraph, or else for the next
    commissioned = False
    for paragraph in paragraphs(message.text):
        dictating, announced = announced, False
        for line in paragraph:
            if dictating or announced:
                dictating, announced = True, False
                yield _dictated(line, message)
                continue
            for sentence, dictation in _with_dictations(line):
                announced = dictation == "" and sentence.endswith((":", "："))
                language = _language(sentence)
                bare = language.filler.sub("", sentence)
                commissioned = commissioned or bool(language.commission.match(bare))
                if dictation is None and (not commissioned or language.general.search(sentence)):
                    yield from _inferred(sentence, message)
                elif dictation is not None and (dictation or before) and not announced:
                    yield _dictated(dictation or before, message, asked=sentence)
                is_statement = dictation is None and not sentence.endswith(("?", "？"))
                before = bare if is_statement else ""


def _language(text: str) -> Language:
    return load("chinese" if _HAN.search(masked(text)) else "english")


def _languages(text: str) -> list[Language]:
    """Chinese text may have English words in it."""
    return [_language(text), load("english")]


def _joined(said: list[str]) -> list[str]:
    """The sentences, with each afterthought ("That goes for every repo.") joined to its subject."""
    joined: list[str] = []
    for sentence in said:
        language = _language(sentence)
        if joined and language.afterthought.match(sentence):
            joined[-1] += sentence if _HAN.search(sentence) else f" {sentence}"
        else:
            joined.append(sentence)
    return joined


def _with_dictations(line: str) -> Iterator[tuple[str, str | None]]:
    """Each sentence, and what it dictates. "Remember:" holds up to the line's next question or errand."""
    goes_on = False
    for sentence in _joined(sentences(line)):
        if dictation := _dictation(sentence):
            goes_on = sentence.partition(dictation)[0].rstrip(" *").endswith((":", "："))
        elif goes_on := goes_on and dictation is None and _only_states(sentence):
            dictation = sentence
        yield sentence, dictation


def _only_states(sentence: str) -> bool:
    return not is_pleasantry(sentence) and list(_statements(sentence, _language(sentence))) == [sentence]


def _dictation(sentence: str) -> str | None:
    """What the sentence asks to have remembered: "" if that stands elsewhere, None if it does not ask."""
    for language in _languages(sentence):
        if asked := language.remember.search(masked(sentence)):
            if sentence.endswith(("?", "？")) and not language.request.match(sentence):
                return None
            after, before = sentence[asked.end() :].rstrip("?？"), sentence[: asked.start()].rstrip(_PAUSES)
            parts = (part for part in (after, before) if not is_pleasantry(language.filler.sub("", part)))
            return next(parts, "")
    return None


def _dictated(text: str, message: Message, *, asked: str = "") -> Candidate:
    sort, _ = _weigh(text, _language(text))
    candidate = _candidate(text, sort, 1.0, message)
    scope = Scope.GLOBAL if _language(asked).everywhere.search(asked) else candidate.scope
    return replace(candidate, scope=scope, explicit=True, importance=_EXPLICIT_IMPORTANCE)


def _inferred(sentence: str, message: Message) -> Iterator[Candidate]:
    if len(sentence) > _LONGEST_SENTENCE:
        return
    language = _language(sentence)
    # What follows an errand in the same breath usually spells that errand out.
    doubt = WEIGHTS["doubt"] if language.errand.match(language.filler.sub("", sentence)) else 0.0
    for statement in _statements(sentence, language):
        sort, confidence = _weigh(statement, language, doubt)
        text = language.filler.sub("", statement)
        if confidence >= CONFIDENCES["hint"] and len(text.encode()) >= _SHORTEST_BYTES:
            yield _candidate(text, sort, confidence, message)


def _statements(sentence: str, language: Language) -> Iterator[str]:
    """The runs of clauses that are left when questions and errands are cut out."""
    bare = language.filler.sub("", sentence)
    if request := language.request.match(bare):
        order = bare[request.end() :].rstrip("?？吗")
        if language.standing.search(masked(order)):
            yield order
            return
    clauses = _clauses(sentence)
    asks = [_says(masked(clause), language.question, language) for clause in clauses]
    if sentence.endswith(("?", "？")):
        # A question runs from its question word to the mark. Without such a word, all of it asks.
        first = asks.index(True) if any(asks) else 0
        asks[first:] = [True] * (len(asks) - first)
    is_rule = language.standing.search(masked(bare))
    asides = [
        ask or (not is_rule and _says(c, language.errand, language))
        for c, ask in zip(clauses, asks, strict=True)
    ]
    for aside, run in groupby(zip(asides, clauses, strict=True), key=lambda pair: pair[0]):
        if not aside:
            yield "".join(clause for _, clause in run).rstrip(_PAUSES)


def _clauses(sentence: str) -> list[str]:
    ends = [match.end() for match in _CLAUSE_END.finditer(masked(sentence)) if match.end() < len(sentence)]
    return [sentence[start:stop] for start, stop in zip([0, *ends], [*ends, len(sentence)], strict=True)]


def _weigh(statement: str, language: Language, doubt: float = 0.0) -> tuple[Sort, float]:
    """The sort of the strongest cue, and its confidence after support and doubt."""
    words = masked(statement[:_LONGEST_SENTENCE])
    cues = (cue for cue in language.cues if _says(words, cue.wording, language))
    best = max(cues, key=attrgetter("confidence"), default=None)
    sort, confidence = (best.sort, best.confidence) if best else (Sort.DECISION, CONFIDENCES["plain"])
    # A reason often tells of past trouble or of doubts, which say nothing against the statement.
    claim = language.reason.split(words, maxsplit=1)[0] or words
    shifts = [weight for weight, wording, _ in language.modifiers if _says(claim, wording, language)]
    confidence += min(sum(shift for shift in shifts if shift > 0), MOST_SUPPORT)
    confidence += sum(shift for shift in shifts if shift < 0) + doubt
    return sort, round(min(confidence, _HIGHEST_CONFIDENCE), 2)


def _says(words: str, wording: Pattern, language: Language) -> bool:
    return bool(wording.search(words) or wording.search(language.filler.sub("", words)))


def _candidate(text: str, sort: Sort, confidence: float, message: Message) -> Candidate:
    language = _language(text)
    because = language.reason.search(masked(text))
    reason = text[because.end() :].rstrip(".。)）") if because and because.start() else ""
    return Candidate(
        text=text,
        scope=Scope.GLOBAL if language.everywhere.search(text) else Scope.PROJECT,
        category=_category(text, sort),
        importance=_IMPORTANCE[sort],
        confidence=confidence,
        terms=_TERMS[sort],
        reasons=(reason,) if _stands_alone(reason) else (),
        source=message,
    )


def _stands_alone(reason: str) -> bool:
    """A reason becomes a memory of its own, which "it is faster" cannot be. The fact's text has it anyway."""
    return len(reason.encode()) >= _SHORTEST_REASON_BYTES and not _PRONOUN.search(reason)


def _category(text: str, sort: Sort) -> str:
    if sort is Sort.PREFERENCE:
        return "preferences"
    structural = any(language.architecture.search(text) for language in _languages(text))
    return "architecture" if structural else "code"
