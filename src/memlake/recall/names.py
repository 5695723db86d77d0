"""Follows the names in the best hits to the records that hold the rest of an answer.

"Who looks after invoicing?" finds "Invoices come from Ledgerd", and that leads to "Priya owns Ledgerd".
"""

from __future__ import annotations

import re
from typing import NamedTuple

from memlake.recall.candidate import Candidate, best_first
from memlake.recall.keywords import rarity
from memlake.recall.pool import Pool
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


class Lead(NamedTuple):
    term: str
    seed: Candidate  # the hit that names it
    rarity: float


def has_name(text: str) -> bool:
    return bool(_pattern(text).search(text))


def admit_leads(pool: Pool) -> list[Lead]:
    """Find the rare names in the best hits, and make candidates of the other records that hold them."""
    seeds = _named_by_best(pool) if pool.weights.expansion else {}
    passages, holders = pool.tx.index.frequencies(list(seeds)) if seeds else (0, {})
    rare = [term for term in seeds if 1 < holders[term] <= _MOST_HOLDERS]
    if rare:
        matches = pool.tx.index.match(rare, pool.actor, pool.where, 2 * _MOST_HOLDERS)
        pool.admit_passages(match.passage for match in matches)
    return [Lead(term, seeds[term], rarity(holders[term], passages)) for term in rare]


def weigh_leads(pool: Pool, leads: list[Lead]) -> None:
    for lead in leads:
        for candidate in pool.candidates.values():
            if f" {lead.term} " in candidate.sketch.terms and "expansion" not in candidate.signals:
                raised = candidate.odds + pool.weights.expansion * lead.rarity
                candidate.lift("expansion", min(raised, lead.seed.odds - _BELOW_SEED))


def _named_by_best(pool: Pool) -> dict[str, Candidate]:
    seeds: dict[str, Candidate] = {}
    for seed in best_first(pool.candidates.values())[:_SEEDS]:
        if seed.odds > 0:
            for name in _pattern(seed.sketch.text).findall(seed.sketch.text)[:_MOST_NAMES]:
                term = terms(name)[-1]  # for an identifier, the whole of it
                if term not in pool.query.words and term not in stop_terms():
                    seeds.setdefault(term, seed)
    return seeds


def _pattern(text: str) -> re.Pattern[str]:
    return _LATIN_WORD if is_chinese(text) else _NAME
