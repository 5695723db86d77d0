"""Backends under memory-lake-sdk's rules: numbered views, a unique match, an insert within the file."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import Any

from memlake.files import archive, edits, paths
from memlake.files.commands import Command, Entry, Volume
from memlake.files.errors import MemoryFileOperationError
from memlake.files.folder import Folder

_NO_SUFFIX = "无扩展名"  # "no extension": the key that programs written for memory-lake-sdk look up


class BaseMemoryBackend(ABC):
    """Where the memory tool keeps its files. The six abstract methods are all that the tool needs.

    Paths begin with /memories. Raise a `MemoryBackendError` to tell the model what went wrong. A write
    may return a note, which the tool adds to its reply.
    """

    @abstractmethod
    def view(self, path: str, view_range: Sequence[int] | None = None) -> str:
        """A directory's listing, or a file's lines from `view_range[0]` to `view_range[1]` (-1: the last)."""

    @abstractmethod
    def create(self, path: str, file_text: str) -> str | None:
        """Create or overwrite a file, with any missing directories."""

    @abstractmethod
    def str_replace(self, path: str, old_str: str, new_str: str) -> str | None:
        """Replace text that occurs exactly once."""

    @abstractmethod
    def insert(self, path: str, insert_line: int, insert_text: str) -> str | None:
        """Insert text after a line; 0 is the top of the file."""

    @abstractmethod
    def delete(self, path: str) -> str | None:
        """Delete a file, or a directory with all that is in it."""

    @abstractmethod
    def rename(self, old_path: str, new_path: str) -> str | None:
        """Move a file or directory to a path that is free."""

    def clear_all_memory(self) -> None:
        """Delete every file."""
        raise self._lacks("clear_all_memory")

    def memory_exists(self, path: str) -> bool:
        raise self._lacks("memory_exists")

    def list_memories(self, path: str = paths.ROOT) -> list[str]:
        """The full paths of all that is below a directory, sorted; directories end with a slash."""
        raise self._lacks("list_memories")

    def get_memory_stats(self) -> dict[str, Any]:
        """Counts and sizes of the files."""
        raise self._lacks("get_memory_stats")

    def backup_memory(self, backup_path: str | os.PathLike[str]) -> None:
        """Write every file to a zip."""
        raise self._lacks("backup_memory")

    def restore_memory(self, backup_path: str | os.PathLike[str]) -> None:
        """Replace every file with those of a backup."""
        raise self._lacks("restore_memory")

    def _lacks(self, method: str) -> NotImplementedError:
        return NotImplementedError(f"{type(self).__name__} does not implement {method}.")


class VolumeBackend(BaseMemoryBackend):
    """Every method of a backend, over a volume. Listings, statistics and backups leave out hidden files."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume

    def view(self, path: str, view_range: Sequence[int] | None = None) -> str:
        found = self._volume.view(path, depth=1)
        if found.text is None:
            shown = _visible(found.entries, found.path)
            rows = (f"- {entry.label.removeprefix(found.path + '/')}" for entry in shown)
            return f"Directory: {found.path}\n" + "\n".join(rows)
        first, last = edits.bounds(view_range) if view_range else (1, -1)
        numbered = list(enumerate(edits.lines(found.text), start=1))
        chosen = numbered[max(first, 1) - 1 : None if last == -1 else last]
        return "\n".join(f"{number:4d}: {line}" for number, line in chosen)

    def create(self, path: str, file_text: str) -> str | None:
        return self._apply(command="create", path=path, file_text=file_text)

    def str_replace(self, path: str, old_str: str, new_str: str) -> str | None:
        return self._apply(command="str_replace", path=path, old_str=old_str, new_str=new_str)

    def insert(self, path: str, insert_line: int, insert_text: str) -> str | None:
        return self._apply(command="insert", path=path, insert_line=insert_line, insert_text=insert_text)

    def delete(self, path: str) -> str | None:
        return self._apply(command="delete", path=path)

    def rename(self, old_path: str, new_path: str) -> str | None:
        return self._apply(command="rename", old_path=old_path, new_path=new_path)

    def clear_all_memory(self) -> None:
        self._volume.clear()

    def memory_exists(self, path: str) -> bool:
        return self._volume.exists(path)

    def list_memories(self, path: str = paths.ROOT) -> list[str]:
        return [entry.label for entry in self._entries(path)]

    def get_memory_stats(self) -> dict[str, Any]:
        entries = self._entries(paths.ROOT)
        files = [entry for entry in entries if not entry.is_directory]
        largest = max((file for file in files if file.size), key=lambda file: file.size, default=None)
        return {
            "total_files": len(files),
            "total_directories": len(entries) - len(files),
            "total_size_bytes": sum(file.size for file in files),
            "largest_file": paths.relative(largest.path) if largest else None,
            "largest_file_size": largest.size if largest else 0,
            "file_types": dict(
                Counter(PurePosixPath(file.path).suffix.lower() or _NO_SUFFIX for file in files)
            ),
        }

    def backup_memory(self, backup_path: str | os.PathLike[str]) -> None:
        with closing(self._volume.files()) as files:
            archive.write_archive(archive.backup_file(backup_path), files)

    def restore_memory(self, backup_path: str | os.PathLike[str]) -> None:
        given = Path(backup_path).expanduser()
        self._volume.restore(archive.read_archive(given if given.is_file() else archive.backup_file(given)))

    def _apply(self, **fields: Any) -> str | None:
        return self._volume.apply(Command(**fields)).note

    def _entries(self, directory: str) -> list[Entry]:
        found = self._volume.view(directory)
        if found.text is not None:
            raise MemoryFileOperationError(f"{found.path} is a file, not a directory.")
        return _visible(found.entries, found.path)


class FileSystemMemoryBackend(VolumeBackend):
    """Keeps the files in the folder `<base_path>/memories`, which it creates."""

    def __init__(self, base_path: str | os.PathLike[str] = "./memory") -> None:
        self.base_path = Path(base_path).expanduser().resolve()
        self.memory_root = self.base_path / "memories"
        folder = Folder(self.memory_root)
        folder.make()
        super().__init__(folder)


def sized_listing(backend: BaseMemoryBackend, directory: str) -> list[Entry] | None:
    """All that is below a directory, with sizes, if the backend is one that knows them."""
    return backend._entries(directory) if isinstance(backend, VolumeBackend) else None


def _visible(entries: Sequence[Entry], directory: str) -> list[Entry]:
    return [entry for entry in entries if not paths.is_hidden(entry.path, below=directory)]
