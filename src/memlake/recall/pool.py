"""The candidates of one search, each with the evidence that its own text gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from memlake.recall.keywords import Keywords
from memlake.recall.query import Query, is_chinese
from memlake.recall.weights import Weights
from memlake.records import Actor, Filter, Kind
from memlake.store.protocol import Match
from memlake.store.tables.recall import Sketch
from memlake.store.transaction import Transaction

if TYPE_CHECKING:
    from memlake.recall.meaning import Meaning

_MOST_TERMS = 32  # the rarest are looked up; the others still count in the score
_PASSAGES_OF_ONE = 3
_DEEPEST = 20_000  # passages to go through when long files crowd out other records

# Log-odds from the share of the query's words that a passage holds, as a line through two points.
# Beside the model, words alone must be nearly all there. Without it, a third of them is a match.
_LITERAL_MATCH, _KEYWORD_MATCH, _ALL_WORDS = 0.85, 0.3, 1.2


@dataclass(slots=True, eq=False)
class Candidate:
    sketch: Sketch
    held: dict[str, float]  # the query's terms in it, weighed
    odds: float = 0.0
    signals: dict[str, float] = field(default_factory=dict)  # these add up to `odds`

    @property
    def is_turn(self) -> bool:
        return self.sketch.kind == "turn"

    def add(self, signal: str, odds: float) -> None:
        if odds:
            self.signals[signal] = self.signals.get(signal, 0.0) + odds
            self.odds += odds


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Ties go to the newer."""
    return sorted(candidates, key=lambda c: (c.odds, c.sketch.at, c.sketch.passage), reverse=True)


class Pool:
    """Holds each record once, by its best passage."""

    def __init__(
        self,
        tx: Transaction,
        actor: Actor,
        where: Filter,
        query: Query,
        meaning: Meaning | None,
        weights: Weights,
    ) -> None:
        self.tx, self.actor, self.where = tx, actor, where
        self.query, self.meaning, self.weights = query, meaning, weights
        self.candidates: dict[str, Candidate] = {}
        self._seen: set[int] = set()

        passages, holders = tx.index.frequencies(list({*query.words, *query.topic}))
        self.lookup = sorted(filter(holders.get, query.topic), key=holders.__getitem__)[:_MOST_TERMS]
        self._aside = [word for word in query.words if word not in query.topic and holders.get(word)]
        self.topic = Keywords(query.topic, query, passages, holders)
        self._words = Keywords(query.words, query, passages, holders) if self._aside else self.topic

    def turns(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates.values() if candidate.is_turn]

    def gather(self, where: Filter, depth: int) -> None:
        """Admit the best `depth` records by keywords, and the best by meaning."""
        index, actor, meaning = self.tx.index, self.actor, self.meaning
        passages = []
        if self.weights.keywords:
            passages += _spread(lambda limit: index.match(self.lookup, actor, where, limit), depth)
            if self._aside and (notes := _without_turns(where)) and self.tx.recall.has_any(actor, notes):
                words = self.lookup + self._aside[:_MOST_TERMS]
                passages += _spread(lambda limit: index.match(words, actor, notes, limit), depth)
        if meaning:
            probe = meaning.probe
            passages += _spread(lambda limit: index.nearest(probe, meaning.model, actor, where, limit), depth)
        self.admit_passages(passages)

    def admit_passages(self, passages: Iterable[int]) -> None:
        self.admit(self.tx.recall.sketches(list(set(passages) - self._seen)))

    def admit(self, sketches: Iterable[Sketch]) -> None:
        new = [sketch for sketch in sketches if sketch.passage not in self._seen]
        self._seen.update(sketch.passage for sketch in new)
        nearness = self._nearness(new)
        for sketch in new:
            candidate = self._judged(sketch, nearness.get(sketch.passage))
            rival = self.candidates.get(sketch.record)
            if rival is None or candidate.odds > rival.odds:
                self.candidates[sketch.record] = candidate

    def _nearness(self, sketches: Sequence[Sketch]) -> dict[int, float]:
        if not (self.meaning and sketches):
            return {}
        vectors = self.tx.index.vectors([sketch.passage for sketch in sketches], self.meaning.model)
        embedded = [sketch for sketch in sketches if sketch.passage in vectors]
        if not embedded:
            return {}
        odds = self.meaning.odds(
            [vectors[sketch.passage] for sketch in embedded],
            [is_chinese(sketch.terms) for sketch in embedded],
        )
        return {sketch.passage: value for sketch, value in zip(embedded, odds, strict=True)}

    def _judged(self, sketch: Sketch, nearness: float | None) -> Candidate:
        # A turn has a speaker and a time of its own. In other records, names and dates are words like any.
        keywords = self.topic if sketch.kind == "turn" else self._words
        weights = self.weights
        held = keywords.held(sketch.terms) if weights.keywords else {}
        candidate = Candidate(sketch, held)
        if nearness is None:
            coverage = (keywords.coverage(held) - _KEYWORD_MATCH) / (1 - _KEYWORD_MATCH)
            candidate.add("keywords", _ALL_WORDS * coverage * (1 if coverage > 0 else 6))
        else:
            candidate.add("meaning", nearness)
        if held:
            candidate.add("keywords", weights.keywords * keywords.evidence(held))
            coverage = (keywords.coverage(held) - _LITERAL_MATCH) / (1 - _LITERAL_MATCH)
            if coverage > 0 and weights.literal:
                floor = weights.literal * _ALL_WORDS * coverage + _ORDER_KEPT * candidate.odds
                candidate.add("keywords", max(0.0, floor - candidate.odds))
        repeated = sketch.confirmations / (sketch.confirmations + 3)
        candidate.add("importance", weights.importance * (sketch.importance - 0.5 + repeated / 2))
        return candidate


_ORDER_KEPT = 0.1


def _without_turns(where: Filter) -> Filter | None:
    kinds = tuple(kind for kind in where.kinds or Kind if kind is not Kind.TURN)
    return replace(where, kinds=kinds) if kinds else None


def _spread(find: Callable[[int], list[Match]], depth: int) -> list[int]:
    """The best passages of about `depth` records, though a long file may hold thousands of the best."""
    limit = depth
    while True:
        matches = find(limit)
        by_record: dict[str, list[int]] = {}
        for match in matches:
            by_record.setdefault(match.record, []).append(match.passage)
        if len(matches) < limit or 2 * len(by_record) >= depth or limit >= _DEEPEST:
            return [
                passage for best in list(by_record.values())[:depth] for passage in best[:_PASSAGES_OF_ONE]
            ]
        limit *= 8
