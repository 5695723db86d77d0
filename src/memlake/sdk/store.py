"""Memory files kept in the memlake store: scoped by user and project, versioned and searchable."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

from memlake.files import edits, paths
from memlake.files.backend import VolumeBackend
from memlake.files.commands import Command, Receipt, View
from memlake.files.raw import RawMemory

if TYPE_CHECKING:
    from memlake.memory import Memory


class StoreMemoryBackend(VolumeBackend):
    """A backend whose files `Memory.search` finds, and whose every change has a history and can be undone.

    Secrets are removed from a file before it is saved, and the write then returns a note that says so.
    """

    def __init__(self, memory: Memory) -> None:
        super().__init__(_StoreVolume(memory))


class RawStoreMemory(RawMemory):
    """The same files under `FilesystemMemory`'s rules."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(_StoreVolume(memory))


class _StoreVolume:
    """A `Volume` over the service, local or remote. It sends nothing that HTTP could not carry."""

    def __init__(self, memory: Memory) -> None:
        self._files = memory.service.files
        self._caller = memory.caller

    def view(self, path: str, depth: int | None = None) -> View:
        return self._files.view(self._caller, paths.normalise(path), depth=depth)

    def exists(self, path: str) -> bool:
        return self._files.exists(self._caller, paths.normalise(path))

    def apply(self, command: Command) -> Receipt:
        command = command.normalised()
        edits.as_bytes(command.file_text + command.new_str + command.insert_text, command.path)
        return self._files.apply(self._caller, command)

    def clear(self) -> None:
        self._files.clear(self._caller)

    def files(self) -> Generator[tuple[str, bytes], None, None]:
        return ((path, text.encode()) for path, text in self._files.snapshot(self._caller).items())

    def restore(self, files: Iterable[tuple[str, bytes]]) -> None:
        self._files.restore(self._caller, {path: edits.as_text(data, path) for path, data in files})
