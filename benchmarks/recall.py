"""Measures whether the right memories come back, and whether nothing does when none is right.

    python benchmarks/recall.py DATA [--signals] [--baselines] [--mem0] [--db URL]

DATA holds the folders locomo/, madial/ and devmembench/, with their publishers' files. Without it, only
the sets in benchmarks/data are run. The tables measure retrieval, not answers; no LLM is used.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import recall_data as data
from recall_data import Corpus, Question
from recall_systems import Bm25, Mem0, Memlake, ModelAlone, System

OWN_SETS = [
    Path(__file__).with_name("data") / name
    for name in ("developer-facts.json", "facts-tuning.json", "facts-personal.json", "facts-test.json")
]

# Each signal, with the weights that are 0 when it is off.
SIGNALS = {
    "meaning": ["meaning"],
    "keywords": ["keywords"],
    "crowding": ["crowding"],
    "language": ["language"],
    "a long query's ending": ["ending"],
    "neighbours": ["nearby_words", "nearby_meaning", "answer"],
    "conversation": ["conversation"],
    "speaker": ["speaker"],
    "substance": ["substance"],
    "time": ["time"],
    "expansion": ["expansion"],
    "diversity": ["diversity"],
}
SILENCE_SIGNALS = ("rivals", "crowding", "everyday", "keywords")


class Suite(NamedTuple):
    name: str
    corpora: list[Corpus]
    first_only: bool = False  # judge only whether the first hit is right


class Answer(NamedTuple):
    question: Question
    keys: list[str]

    def recall(self, depth: int) -> float:
        return len(self.question.evidence & set(self.keys[:depth])) / len(self.question.evidence)

    def is_first_right(self) -> bool:
        return self.recall(1) > 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--facts", nargs="+", type=Path, default=OWN_SETS, help="other sets of facts to run")
    parser.add_argument("--signals", action="store_true", help="add a row for each signal switched off")
    parser.add_argument("--baselines", action="store_true", help="add BM25, and the model alone")
    parser.add_argument("--mem0", action="store_true", help="add mem0ai, which must be installed")
    parser.add_argument("--db", metavar="URL", help="add a row for memlake on this PostgreSQL database")
    options = parser.parse_args()
    sys.stdout.reconfigure(encoding="utf-8")
    rivals = {"BM25": Bm25, "The model alone": ModelAlone} if options.baselines else {}
    rivals |= {"mem0ai": Mem0} if options.mem0 else {}
    rivals |= {"memlake on PostgreSQL": partial(Memlake, database=options.db)} if options.db else {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        suites = public_suites(options.data) if options.data else []
        if suites:
            report_ranking(suites, folder, rivals, signals=options.signals)
        chatter = [turn for corpus in suites[0].corpora for turn in as_own_turns(corpus)] if suites else []
        report_silence([data.facts(path) for path in options.facts], chatter, folder, signals=options.signals)


def public_suites(folder: Path) -> list[Suite]:
    madial = folder / "madial"
    return [
        Suite("LoCoMo", data.locomo(folder / "locomo")),
        Suite("MADial zh", data.madial(madial, ("zh",), "zh")),
        Suite("MADial en→zh", data.madial(madial, ("zh",), "en")),
        Suite("MADial zh→mixed", data.madial(madial, ("zh", "en"), "zh")),
        Suite("MADial en→mixed", data.madial(madial, ("zh", "en"), "en")),
        Suite("DevMemBench", data.devmembench(folder / "devmembench"), first_only=True),
    ]


def report_ranking(
    suites: list[Suite], folder: Path, rivals: dict[str, Callable[[Corpus, Path], System]], *, signals: bool
) -> None:
    corpora = {corpus.name: corpus for suite in suites for corpus in suite.corpora}

    def answers(systems: dict[str, System]) -> list[list[Answer]]:
        return [
            [Answer(q, systems[c.name].search(q.text, 10)) for c in suite.corpora for q in c.questions]
            for suite in suites
        ]

    def row(label: str, results: list[list[Answer]]) -> None:
        print_row([label, *map(figure, suites, results)])

    print_heading(["Recall@5 / @10", *(suite.name + ", first" * suite.first_only for suite in suites)])
    stores = {name: Memlake(corpus, folder) for name, corpus in corpora.items()}
    row("**memlake**", ours := answers(stores))
    for signal, weights in SIGNALS.items() if signals else ():
        for store in stores.values():
            store.switch_off(weights)
        row(f"without {signal}", answers(stores))
    for label, rival in rivals.items():
        row(label, answers({name: rival(corpus, folder) for name, corpus in corpora.items()}))

    print_heading(["memlake by category", "Questions", "Recall@5 / @10, or first"])
    for suite, results in zip(suites, ours, strict=True):
        by_category = defaultdict(list)
        for answer in results:
            by_category[answer.question.category].append(answer)
        for category, part in sorted(by_category.items()) if len(by_category) > 1 else ():
            print_row([f"{suite.name}: {category}", len(part), figure(suite, part)])


def report_silence(sets: list[Corpus], chatter: list[data.Item], folder: Path, *, signals: bool) -> None:
    stores = {corpus.name: Memlake(corpus, folder) for corpus in sets}
    columns = ["Right fact in the top 5", "Unrelated prompts that get nothing", "Wrong facts in the top 5"]
    print_heading(["At the default threshold", *columns])
    for off in [[], *([name] for name in SILENCE_SIGNALS if signals)]:
        for corpus in sets:
            stores[corpus.name].switch_off(off)
            print_row([" without ".join([corpus.name, *off]), *searched(stores[corpus.name], corpus)])

    columns = ["Ordinary prompts that get nothing", "Unrelated ones", "Questions that get their fact"]
    print_heading([f"Injection, with {len(chatter):,} unrelated turns", *columns])
    for corpus in sets:
        store = Memlake(replace(corpus, name=f"{corpus.name}-chatter", items=corpus.items + chatter), folder)
        print_row([corpus.name, *injected(store, corpus)])


def searched(store: Memlake, corpus: Corpus) -> list[str]:
    def answers(*categories: str) -> list[Answer]:
        return [Answer(q, store.search(q.text, 5, threshold=None)) for q in corpus.asked(*categories)]

    answerable = answers("question_zh", "question_en")
    return [
        share(answer.recall(5) for answer in answerable),
        share(not answer.keys for answer in answers("unrelated")),
        share(len(set(answer.keys) - answer.question.evidence) for answer in answerable),
    ]


def injected(store: Memlake, corpus: Corpus) -> list[str]:
    texts = {item.key: item.text for item in corpus.items}
    questions = corpus.asked("question_zh", "question_en")
    return [
        share(not store.injected(prompt.text) for prompt in corpus.asked("ordinary_prompts")),
        share(not store.injected(prompt.text) for prompt in corpus.asked("unrelated")),
        share(texts[min(question.evidence)] in store.injected(question.text) for question in questions),
    ]


def as_own_turns(corpus: Corpus) -> list[data.Item]:
    """Every turn as the user's own, which is the only sort that may be injected."""
    return [
        replace(item, speaker="user", conversation=f"{corpus.name}/{item.conversation}")
        for item in corpus.items
    ]


def figure(suite: Suite, answers: list[Answer]) -> str:
    if suite.first_only:
        return share(answer.is_first_right() for answer in answers)
    return " / ".join(share(answer.recall(depth) for answer in answers) for depth in (5, 10))


def share(values: Iterable[float]) -> str:
    return f"{fmean(counted):.3f}" if (counted := list(values)) else "–"


def print_heading(cells: Sequence[str]) -> None:
    print()
    print_row(cells)
    print("|" + "---|" * len(cells))


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
