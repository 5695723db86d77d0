"""What `Memory.add` makes of a change, a paraphrase and a look-alike, with no language model.

python -m benchmarks.changes benchmarks/data/changes-test.json
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

from memlake import Memory, Outcome, Status

_projects = count()


def shared_words(one: str, other: str) -> str:
    """A query about the subject of two statements that favours neither's value."""
    words, others = (re.findall(r"[a-z0-9]+|\w", text.lower()) for text in (one, other))
    shared = " ".join(word for word in words if word in others)
    return re.sub(r"(?<![ -~]) (?![ -~])", "", shared) or f"{one} {other}"


def outcome_of(store: Memory, first: str, second: str, *, search: bool = False) -> Counter[str]:
    """Add two statements to a project of their own, and count what came of the first."""
    memory = store.scoped(project=f"pair-{next(_projects)}")
    old, new = memory.add(first), memory.add(second)
    retired = memory.get(old.id).status == Status.SUPERSEDED
    flagged = new.outcome == Outcome.CONFLICT

    def is_first(query: str) -> bool:
        return search and new.id != old.id and memory.search(query, threshold=0)[0].record.id == new.id

    return Counter(
        pairs=1,
        retired=retired,
        flagged=flagged,
        noticed=retired or flagged,
        reinforced=new.outcome == Outcome.REINFORCED,
        first=is_first(shared_words(first, second)),
        first_in_old_words=is_first(first),
    )


def measure(store: Memory, path: Path) -> dict[str, tuple[int, int]]:
    """For each measure, how many pairs met it and how many there were."""
    content = json.loads(path.read_text(encoding="utf-8"))
    changes, paraphrases, both = Counter(), Counter(), Counter()
    for triple in content["triples"]:
        statement, paraphrase = triple["statement"], triple["paraphrase"]
        changes += outcome_of(store, statement, triple["change"], search=True)
        paraphrases += outcome_of(store, statement, paraphrase)
    for first, second in content["both_true"]:
        both += outcome_of(store, first, second)
    rows = (
        ("change: new ranks first, asked with the words that both share", changes, "first"),
        ("change: new ranks first, asked with the old statement", changes, "first_in_old_words"),
        ("change: old superseded", changes, "retired"),
        ("change: superseded or flagged", changes, "noticed"),
        ("change: taken for a repeat", changes, "reinforced"),
        ("both true: one retired", both, "retired"),
        ("both true: taken for a repeat", both, "reinforced"),
        ("both true: flagged", both, "flagged"),
        ("paraphrase: flagged", paraphrases, "flagged"),
        ("paraphrase: superseded the original", paraphrases, "retired"),
        ("paraphrase: taken for a repeat", paraphrases, "reinforced"),
    )
    return {name: (counts[key], counts["pairs"]) for name, counts, key in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", type=Path, nargs="+")
    paths = parser.parse_args().sets
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "changes.db"), project="none") as store:
        results = [measure(store, path) for path in paths]
    print("| | " + " | ".join(path.stem for path in paths) + " |\n" + "|---" * (len(paths) + 1) + "|")
    for name in results[0]:
        cells = (f"{met}/{pairs} ({met / pairs:.0%})" for met, pairs in (result[name] for result in results))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
