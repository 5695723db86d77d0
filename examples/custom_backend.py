"""A complete backend of your own: memory files in one SQLite table.

Run it to chat through it (that needs ANTHROPIC_API_KEY), or test it from this folder:

    memlake conformance --target custom_backend:make_tool --profile anthropic --level extended

The tool checks every path before a backend sees it, so the backend only has to keep text.
"""

import sqlite3
import threading
from contextlib import contextmanager

from memlake import BaseMemoryBackend, MemoryBackendTool, MemoryFileOperationError, MemoryLakeClient


class SQLiteBackend(BaseMemoryBackend):
    def __init__(self, database):
        self._lock = threading.Lock()
        self._db = sqlite3.connect(database, check_same_thread=False)
        self._db.execute("CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, text TEXT NOT NULL)")

    def view(self, path, view_range=None):
        with self._transaction():
            inside = self._paths_at(path)
            if path == "/memories" or (inside and inside != [path]):
                return "\n".join(inside)
            lines = self._read(path).split("\n")
        first, last = view_range or (1, -1)
        return "\n".join(lines[first - 1 : None if last == -1 else last])

    def create(self, path, file_text):
        with self._transaction():
            self._db.execute("DELETE FROM files WHERE path = ?", [path])
            self._check_free(path)
            self._write(path, file_text)

    def str_replace(self, path, old_str, new_str):
        with self._transaction():
            text = self._read(path)
            if not old_str or text.count(old_str) != 1:
                raise MemoryFileOperationError(f"old_str must occur exactly once in {path}.")
            self._write(path, text.replace(old_str, new_str))

    def insert(self, path, insert_line, insert_text):
        with self._transaction():
            text = self._read(path)
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= insert_line <= len(lines):
                raise MemoryFileOperationError(f"insert_line must be from 0 to {len(lines)}.")
            lines.insert(insert_line, insert_text.rstrip("\n"))
            self._write(path, "\n".join(lines) + "\n")

    def delete(self, path):
        with self._transaction():
            self._db.executemany(
                "DELETE FROM files WHERE path = ?", [[each] for each in self._existing(path)]
            )

    def rename(self, old_path, new_path):
        with self._transaction():
            self._check_free(new_path)
            moves = [(new_path + each.removeprefix(old_path), each) for each in self._existing(old_path)]
            self._db.executemany("UPDATE files SET path = ? WHERE path = ?", moves)

    # The other methods are optional. These two serve `client.memory_exists` and `client.clear_all_memories`.

    def memory_exists(self, path):
        with self._transaction():
            return path == "/memories" or bool(self._paths_at(path))

    def clear_all_memory(self):
        with self._transaction():
            self._db.execute("DELETE FROM files")

    @contextmanager
    def _transaction(self):
        """Keep out other threads and processes, and roll back on an error."""
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _read(self, path):
        row = self._db.execute("SELECT text FROM files WHERE path = ?", [path]).fetchone()
        if row is None:
            raise MemoryFileOperationError(f"There is no file at {path}.")
        return row[0]

    def _write(self, path, text):
        self._db.execute("REPLACE INTO files VALUES (?, ?)", [path, text])

    def _paths_at(self, path):
        """The file at `path`, or those below it."""
        sql = "SELECT path FROM files WHERE instr(path || '/', ? || '/') = 1 ORDER BY path"
        return [found for (found,) in self._db.execute(sql, [path])]

    def _existing(self, path):
        if found := self._paths_at(path):
            return found
        raise MemoryFileOperationError(f"{path} does not exist.")

    def _check_free(self, path):
        file_above = self._db.execute(
            "SELECT 1 FROM files WHERE instr(?, path || '/') = 1", [path]
        ).fetchone()
        if file_above or self._paths_at(path):
            raise MemoryFileOperationError(f"{path} is taken, or lies inside a file.")


def make_tool():
    return MemoryBackendTool(SQLiteBackend(":memory:"))


if __name__ == "__main__":
    with MemoryLakeClient(memory_backend=SQLiteBackend("memory-files.db")) as client:
        print(client.chat("Please remember that I drink my coffee black."))
        print(client.get_memory("/memories"))
