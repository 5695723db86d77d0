"""Memory under memory-tool-conformance's rules: raw text, the first match, an insert past the end appends."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from memlake.files import edits
from memlake.files.commands import Command, Receipt, Volume
from memlake.files.errors import EditError
from memlake.files.folder import Folder

Acknowledgement = dict[str, Any]


class RawMemory:
    """The six operations over a volume. Each write answers with `{"ok": True, ...}`."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume

    def view(self, path: str, view_range: Sequence[int] | None = None) -> str:
        """A file's text, or some of its lines counted from 1, or the full paths in a directory."""
        found = self._volume.view(path, depth=1)
        if found.text is None:
            return "\n".join(entry.label for entry in found.entries)
        return _excerpt(found.text, *edits.bounds(view_range)) if view_range else found.text

    def create(self, path: str, file_text: str) -> Acknowledgement:
        """Create or overwrite a file, with any missing directories."""
        receipt = self._apply(command="create", path=path, file_text=file_text)
        return _acknowledge(receipt, path=path, bytes=receipt.size)

    def str_replace(self, path: str, old_str: str, new_str: str) -> Acknowledgement:
        """Replace the first occurrence of `old_str`."""
        receipt = self._apply(command="str_replace", path=path, old_str=old_str, new_str=new_str)
        return _acknowledge(receipt, path=path, replacements=1)

    def insert(self, path: str, insert_line: int, text: str) -> Acknowledgement:
        """Insert `text` after a line: 0 is the top, and a number past the end appends."""
        receipt = self._apply(command="insert", path=path, insert_line=insert_line, insert_text=text)
        return _acknowledge(receipt, path=path, inserted_at_line=receipt.line)

    def delete(self, path: str) -> Acknowledgement:
        """Delete a file, or a directory with all that is in it."""
        return _acknowledge(self._apply(command="delete", path=path), path=path)

    def rename(self, old_path: str, new_path: str) -> Acknowledgement:
        """Move a file or directory to a path that is free."""
        receipt = self._apply(command="rename", old_path=old_path, new_path=new_path)
        return _acknowledge(receipt, old_path=old_path, new_path=new_path)

    def _apply(self, **fields: Any) -> Receipt:
        return self._volume.apply(Command(lenient=True, **fields))


class FilesystemMemory(RawMemory):
    """The reference implementation: /memories is the folder `root`. It needs only the standard library."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        folder = Folder(root)
        folder.make()
        self.root = folder.root
        super().__init__(folder)


def _excerpt(text: str, first: int, last: int) -> str:
    for name, number in (("start", first), ("end", last)):
        if number < 1:
            raise EditError(f"view_range {name} must be >= 1, not {number}.")
    if last < first:
        raise EditError(f"view_range [{first}, {last}] is inverted: it ends before it starts.")
    return "".join(edits.whole_lines(text)[first - 1 : last]).removesuffix("\n").removesuffix("\r")


def _acknowledge(receipt: Receipt, **details: object) -> Acknowledgement:
    return {"ok": True, **details} | ({"note": receipt.note} if receipt.note else {})
