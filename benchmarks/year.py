"""A simulated year of daily use: how many records stay active, and whether standing facts are still found.

python -m benchmarks.year [--no-maintenance]
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from memlake import Kind, Memory, Turn
from memlake.records import Filter

FACTS = Path(__file__).parent / "data" / "developer-facts.json"
START = datetime(2025, 1, 6, 9, tzinfo=UTC)
HOLIDAY = range(200, 221)
REPORTS = 5

# The daily talk uses the standing facts' own vocabulary, so that it competes with them in search.
PARTS = """login form, database migration, API route, cache layer, deploy script, error message, test suite,
    payment webhook, dependency list, log format, 订单接口, 数据库索引, 缓存配置, 错误提示,
    部署流程, 前端页面"""
TROUBLES = "times out, returns the wrong status, is slow, fails on CI, leaks connections, 偶尔报错, 需要重构"
REMEDIES = "added a retry, fixed an off-by-one, rewrote the query, pinned a package, 补了测试, 改了配置"


class Clock:
    """Stands in for `datetime` where memlake asks for the time. Each reading is a little later."""

    moment = START

    def now(self, zone: object) -> datetime:
        self.moment += timedelta(milliseconds=1)
        return self.moment


class Snapshot(NamedTuple):
    day: int
    stored: int
    events: int  # active, as are the next two
    turns: int
    facts: int
    # The share of questions whose fact is
    searched: float  # among the first five hits of every kind,
    among_facts: float  # among the first five facts,
    injected: float  # or put before Claude unasked, in a new conversation.


def simulate(
    memory: Memory, *, days: int = 365, exchanges: int = 5, maintain: bool = True
) -> Iterator[Snapshot]:
    facts = json.loads(FACTS.read_text(encoding="utf-8"))["facts"]
    chance, clock = random.Random(1), Clock()
    with patch("memlake.records.datetime", clock):
        ids = [memory.add(fact["text"]).id for fact in facts]
        questions = [
            (fact[language], id)
            for fact, id in zip(facts, ids, strict=True)
            for language in ("question_zh", "question_en")
        ]
        yield _snapshot(memory, 0, questions)
        for day in range(1, days + 1):
            clock.moment = START + timedelta(days=day, seconds=day)
            if maintain:
                memory.service.upkeep.maintain_if_due(memory.caller)
            if clock.moment.weekday() < 5 and day not in HOLIDAY:
                _work(memory, chance, day, exchanges)
            if day % (days // REPORTS) == 0:
                yield _snapshot(memory, day, questions)


def _work(memory: Memory, chance: random.Random, day: int, exchanges: int) -> None:
    turns = []
    for _ in range(exchanges):
        part, trouble, remedy = (
            chance.choice(each.split(",")).strip() for each in (PARTS, TROUBLES, REMEDIES)
        )
        ticket = chance.randrange(10_000)
        turns.append(Turn("user", f"Ticket {ticket}: the {part} {trouble}. Can you look into it?"))
        turns.append(Turn("assistant", f"I looked at the {part} for ticket {ticket} and {remedy}."))
    memory.service.capture.submit(memory.caller, f"day-{day}", turns)
    memory.service.capture.work(memory.caller)
    memory.add(f"Closed ticket {ticket}: {part}, {remedy}", kind="event")
    if day % 30 == 0:
        memory.add(f"The preview server listens on port {3000 + day}")


def _snapshot(memory: Memory, day: int, questions: list[tuple[str, str]]) -> Snapshot:
    stats = memory.service.records.stats(memory.caller)
    probe = replace(memory.caller, deliberate=False)  # or asking would count as use
    service, found = memory.service, [0, 0, 0]
    for number, (text, id) in enumerate(questions):
        for place, where in enumerate((Filter(), Filter(kinds=(Kind.FACT,)))):
            hits = service.recall.search(probe, text, where=where, limit=5, threshold=0)
            found[place] += any(hit.record.id == id for hit in hits)
        found[2] += id in service.context.for_prompt(probe, f"probe-{day}-{number}", text)
    active = (stats.kinds.get(kind, 0) for kind in ("event", "turn", "fact"))
    shares = (round(count / len(questions), 2) for count in found)
    return Snapshot(day, sum(stats.statuses.values()), *active, *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-maintenance", action="store_true")
    maintain = not parser.parse_args().no_maintenance
    print(f"| {' | '.join(Snapshot._fields)} |\n" + "|---" * len(Snapshot._fields) + "|")
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "year.db"), project="year") as memory:
        for snapshot in simulate(memory, maintain=maintain):
            print(f"| {' | '.join(map(str, snapshot))} |", flush=True)


if __name__ == "__main__":
    main()
