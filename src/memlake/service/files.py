"""The memory tool's files in the store."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from memlake.files import operations, paths
from memlake.files.commands import Command, Receipt, View
from memlake.files.stored import StoredFiles, StoredTree
from memlake.records import Caller
from memlake.service.core import Core
from memlake.service.routes import Role, route

# About 75 KB of text, which is a few seconds of embedding. A file at the size limit would take minutes,
# so its other passages are found by keywords until background work or `reindex` fills in their vectors.
_EMBEDDED_AT_ONCE = 64


class Files:
    def __init__(self, core: Core) -> None:
        self._core = core

    @route("GET", "/files", Role.READ)
    def view(self, caller: Caller, path: str = paths.ROOT, *, depth: int | None = None) -> View:
        """A file's text, or what is below a directory."""
        with self._reading(caller) as files:
            return operations.view(files, path, depth)

    @route("GET", "/files/exists", Role.READ)
    def exists(self, caller: Caller, path: str) -> bool:
        """Whether a file or directory is at a path."""
        with self._reading(caller) as files:
            return operations.exists(files, path)

    @route("POST", "/files", Role.WRITE)
    def apply(self, caller: Caller, command: Command) -> Receipt:
        """Create, edit, delete or rename, as one operation that can be undone."""
        with self._writing(caller, f"files {command.command}") as tree:
            return operations.apply(tree, command)

    @route("DELETE", "/files", Role.WRITE)
    def clear(self, caller: Caller) -> None:
        """Delete all of the caller's files in this project."""
        with self._writing(caller, "files clear") as tree:
            tree.remove(paths.ROOT)

    @route("GET", "/files/snapshot", Role.READ)
    def snapshot(self, caller: Caller) -> dict[str, str]:
        """The text of each file that is not hidden, by path."""
        with self._reading(caller) as files:
            return files.visible_texts()

    @route("PUT", "/files/snapshot", Role.WRITE)
    def restore(self, caller: Caller, texts: dict[str, str]) -> None:
        """Replace the files with a snapshot: all of them or, if one is refused, none."""
        with self._writing(caller, "files restore") as tree:
            tree.replace_all({paths.removable(path): text for path, text in texts.items()})

    @contextmanager
    def _reading(self, caller: Caller) -> Iterator[StoredFiles]:
        actor = self._core.reader(caller)
        with self._core.store.reading() as tx:
            yield StoredFiles(tx, actor)

    @contextmanager
    def _writing(self, caller: Caller, name: str) -> Iterator[StoredTree]:
        with self._core.writer.operation(self._core.actor(caller), name) as op:
            yield StoredTree(op, self._core.indexer.model)
            op.unembedded = dict(islice(op.unembedded.items(), _EMBEDDED_AT_ONCE))
