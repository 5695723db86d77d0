"""An implementation as a scenario sees it: six operations, a directory of its own, and ways to judge it."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

OPERATIONS = ("view", "create", "str_replace", "insert", "delete", "rename")

_NUMBERED_ROW = re.compile(r" *\d+(?:\t|: ?)(.*)", re.DOTALL)
# The rows that the known listing formats have even when /memories is empty.
_ROW_ABOUT_THE_ROOT = re.compile(r"|(Directory: |\S+\t)/memories/?|/memories is empty\.|.* /memories,.*:")
_MAX_QUOTED = 160


class MemoryContract(Protocol):
    """The six operations. The suite passes arguments by position, and takes any exception as a refusal."""

    def view(self, path: str, view_range: Any = None, /) -> str: ...

    def create(self, path: str, file_text: str, /) -> object: ...

    def str_replace(self, path: str, old_str: str, new_str: str, /) -> object: ...

    def insert(self, path: str, insert_line: int, text: str, /) -> object: ...

    def delete(self, path: str, /) -> object: ...

    def rename(self, old_path: str, new_path: str, /) -> object: ...


class Failed(Exception):
    """The implementation did something that the scenario forbids."""


class Skipped(Exception):
    """The scenario cannot be run safely on this target."""


@dataclass(frozen=True)
class Subject:
    memory: MemoryContract
    directory: str  # the scenario's own; it does not exist yet
    numbered: bool  # judge by Anthropic's documented rules, in which views have line numbers
    disposable: bool  # /memories was empty when the run began

    def path(self, name: str) -> str:
        return f"{self.directory}/{name}"

    def given(self, name: str, text: str) -> str:
        """Create a file and return its path."""
        self.memory.create(self.path(name), text)
        return self.path(name)

    def read(self, path: str, view_range: list[int] | None = None) -> str:
        """A file's text as far as its view tells it."""
        view = self.memory.view(path) if view_range is None else self.memory.view(path, view_range)
        return _unnumbered(view, path) if self.numbered else view

    def accepts(self, operation: Callable[..., object], *arguments: object) -> bool:
        try:
            operation(*arguments)
        except Exception:  # noqa: BLE001 - by the contract, any exception is a refusal
            return False
        return True

    def expect_refusal(self, what: str, operation: Callable[..., object], *arguments: object) -> None:
        if self.accepts(operation, *arguments):
            raise Failed(f"accepted {what}")

    def expect_missing(self, path: str) -> None:
        if self.accepts(self.memory.view, path):
            raise Failed(f"{self._short(path)} can be viewed, but should not exist")

    def expect_part(self, path: str, part: str) -> None:
        if part not in (found := self.read(path)):
            raise Failed(f"expected {quoted(part)} in {self._short(path)}, got {quoted(found)}")

    def expect_text(self, path: str, text: str, view_range: list[int] | None = None) -> None:
        found = self.read(path, view_range)
        if self._comparable(found) != self._comparable(text):
            raise Failed(f"expected {quoted(text)} from {self._short(path)}, got {quoted(found)}")

    def _comparable(self, text: str) -> str:
        """A numbered view need not show carriage returns, or whether the last line has an end."""
        return text.replace("\r", "").rstrip("\n") if self.numbered else text

    def _short(self, path: str) -> str:
        return path.removeprefix(self.directory + "/")


Scenario = Callable[[Subject], None]


def looks_empty(memory: MemoryContract) -> bool:
    """Whether /memories lists nothing. A listing in an unknown format counts as having files."""
    with suppress(Exception):
        return all(_ROW_ABOUT_THE_ROOT.fullmatch(row) for row in memory.view("/memories").split("\n"))
    return False


def quoted(text: object) -> str:
    shown = repr(text)
    return shown if len(shown) <= _MAX_QUOTED else shown[:_MAX_QUOTED] + "..."


def _unnumbered(view: str, path: str) -> str:
    rows = view.split("\n")
    if path in rows[0]:  # a header
        del rows[0]
    return "\n".join(match[1] if (match := _NUMBERED_ROW.fullmatch(row)) else row for row in rows)
