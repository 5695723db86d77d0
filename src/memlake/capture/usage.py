"""Counting a user's calls to the language model, and holding them to the daily limit."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from memlake.config import Config
from memlake.records import now
from memlake.store import Store


@dataclass(frozen=True, kw_only=True)
class Usage:
    """One user's calls in every project of the store. All but `calls_today` count from the beginning."""

    extractor: str
    daily_limit: int
    calls_today: int
    calls: int
    failures: int
    input_tokens: int
    output_tokens: int


class Meter:
    def __init__(self, store: Store, config: Config, user: str) -> None:
        self._store = store
        self._config = config
        self._totals = f"llm-totals:{user}"
        self._daily = f"llm-day:{user}"

    def reserve(self) -> bool:
        """Count a call that is about to be made, unless today's are used up."""
        with self._store.writing() as tx:
            made = tx.state.get_locked(self._daily, {}).get(_today(), 0)
            if made >= self._config.extractor_daily_limit:
                return False
            tx.state.set(self._daily, {_today(): made + 1})
            self.add(calls=1)
        return True

    def add(self, **counts: int) -> None:
        with self._store.writing() as tx:
            tx.state.set(self._totals, Counter(tx.state.get_locked(self._totals, {})) + Counter(counts))

    def usage(self) -> Usage:
        with self._store.reading() as tx:
            totals = Counter(tx.state.get(self._totals, {}))
            today = tx.state.get(self._daily, {}).get(_today(), 0)
        return Usage(
            extractor=self._config.extractor,
            daily_limit=self._config.extractor_daily_limit,
            calls_today=today,
            calls=totals["calls"],
            failures=totals["failures"],
            input_tokens=totals["input_tokens"],
            output_tokens=totals["output_tokens"],
        )


def _today() -> str:
    return now().astimezone().date().isoformat()
