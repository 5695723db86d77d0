"""A random sequence of operations, checked after each step against a dictionary of lines.

The model shares no code with memlake's backends, and uses only behaviour on which both profiles agree.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from random import Random

from memlake.conformance.subject import Failed, Scenario, Subject

_SEED = 1  # fixed, so that a failure can be repeated
_STEPS = 120  # with five names, enough for every operation to meet both a present and a missing file
_NAMES = ("a.md", "b.md", "notes/a.md", "notes/deep/c.md", "待办.md")
_WORDS = ("tea", "咖啡", "x = 1;", "  indented", "naïve 🎉")

_Plan = tuple[tuple[object, ...], bool]  # a call's arguments, and whether it must succeed


class _Walk:
    """Each step changes the model, and plans the call that should do the same to the subject."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.files: dict[str, list[str]] = {}
        self.paths = [subject.path(name) for name in _NAMES]
        self.random = Random(_SEED)
        self._serial = count(1000)

    def create(self, path: str) -> _Plan | None:
        if self.subject.numbered and path in self.files:
            return None  # overwriting and refusing are both allowed
        self.files[path] = [self._line() for _ in range(self.random.randint(1, 3))]
        return (path, "\n".join(self.files[path])), True

    def str_replace(self, path: str) -> _Plan:
        new = self._line()
        if path not in self.files:
            return (path, "old", new), False
        lines = self.files[path]
        index = self.random.randrange(len(lines))
        old, lines[index] = lines[index], new
        return (path, old, new), True

    def insert(self, path: str) -> _Plan:
        lines = self.files.get(path, [])
        after, new = self.random.randint(0, len(lines)), self._line()
        lines.insert(after, new)
        return (path, after, new), path in self.files

    def delete(self, path: str) -> _Plan:
        return (path,), self.files.pop(path, None) is not None

    def rename(self, path: str) -> _Plan:
        new = self.random.choice([other for other in self.paths if other != path])
        possible = path in self.files and new not in self.files
        if possible:
            self.files[new] = self.files.pop(path)
        return (path, new), possible

    def compare(self) -> None:
        for path in self.paths:
            if path in self.files:
                self.subject.expect_text(path, "\n".join(self.files[path]))
            else:
                self.subject.expect_missing(path)

    def _line(self) -> str:
        return f"{self.random.choice(_WORDS)} #{next(self._serial)}"


def random_operations(subject: Subject) -> None:
    walk = _Walk(subject)
    steps = [walk.create, walk.create, walk.str_replace, walk.insert, walk.delete, walk.rename]
    for number in range(1, _STEPS + 1):
        step: Callable[[str], _Plan | None] = walk.random.choice(steps)
        if (planned := step(walk.random.choice(walk.paths))) is None:
            continue
        arguments, possible = planned
        try:
            if subject.accepts(getattr(subject.memory, step.__name__), *arguments) != possible:
                raise Failed("refused" if possible else "accepted, though it cannot be done")
            walk.compare()
        except Failed as failure:
            call = f"{step.__name__}{arguments}".replace(subject.directory + "/", "")
            raise Failed(f"step {number}, {call}: {failure}") from None


SCENARIOS: dict[str, Scenario] = {"model:random-operations": random_operations}
