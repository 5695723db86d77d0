"""Follows the names in the best hits to the records that hold the rest of an answer.

"Who looks after invoicing?" finds "Invoices come from Ledgerd", and that leads to "Priya owns Ledgerd".
"""

from __future__ import annotations

import re

from memlake.recall.keywords import rarity
from memlake.recall.pool import Candidate, Pool, best_first
from memlake.recall.query import is_chinese
from memlake.text.terms import stop_terms, terms

_SEEDS = 3
_MOST_NAMES = 8
_MOST_HOLDERS = 8  # a name in more passages than this is a theme, and leads nowhere in particular
_BELOW_SEED = 0.3  # log-odds: what a hit leads to stays under it

# A capitalised word inside a sentence (after a comma it is mostly someone addressed), or an identifier.
_NAME = re.compile(
    r"(?<=[a-z] )[A-Z]\w+|\b[A-Za-z]++(?:(?:[_./]\w++)+|\d\w*)|\b[A-Z]?[a-z]++[A-Z]\w+", re.ASCII
)
_LATIN_WORD = re.compile(r"[A-Za-z][\w./-]*\w", re.ASCII)


def names(text: str) -> list[str]:
    return (_LATIN_WORD if is_chinese(text) else _NAME).findall(text)


def leads(pool: Pool) -> dict[str, tuple[Candidate, float]]:
    """Rare names in the best hits, each with its hit and rarity. Their other holders become candidates."""
    found: dict[str, Candidate] = {}
    for seed in best_first(pool.candidates.values())[:_SEEDS]:
        if seed.odds > 0 or seed.is_turn:
            for name in names(seed.sketch.text)[:_MOST_NAMES]:
                term = terms(name)[-1]  # for an identifier, the whole of it
                if term not in pool.query.words and term not in stop_terms():
                    found.setdefault(term, seed)
    if not found:
        return {}
    passages, holders = pool.tx.index.frequencies(list(found))
    rare = [term for term in found if 1 < holders[term] <= _MOST_HOLDERS]
    matches = pool.tx.index.match(rare, pool.actor, pool.where, 2 * _MOST_HOLDERS)
    pool.admit_passages(match.passage for match in matches)
    return {f" {term} ": (found[term], rarity(holders[term], passages)) for term in rare}


def weigh_leads(pool: Pool, found: dict[str, tuple[Candidate, float]]) -> None:
    for candidate in pool.candidates.values():
        gains = [
            min(pool.weights.expansion * rare, seed.odds - _BELOW_SEED - candidate.odds)
            for term, (seed, rare) in found.items()
            if term in candidate.sketch.terms
        ]
        if gains:
            candidate.add("expansion", max(0.0, *gains))
