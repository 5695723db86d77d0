"""The six operations, written once over the few primitives that a folder and the store both have."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Protocol

from memlake.files import edits, paths
from memlake.files.commands import Command, Entry, Receipt, View
from memlake.files.errors import MissingPathError, PathTakenError

NodeType = Literal["file", "directory"]


class ReadableTree(Protocol):
    """Files by normalised path. The caller holds the lock or transaction that makes several calls safe."""

    def type_of(self, path: str) -> NodeType | None: ...

    def read(self, path: str) -> str: ...

    def entries(self, directory: str, depth: int | None) -> Iterable[Entry]: ...


class Tree(ReadableTree, Protocol):
    def write(self, path: str, text: str) -> Receipt: ...

    def remove(self, path: str) -> None: ...

    def move(self, old: str, new: str) -> None: ...


def view(tree: ReadableTree, path: str, depth: int | None = None) -> View:
    path = paths.normalise(path)
    if _existing(tree, path) == "file":
        return View(path=path, text=tree.read(path))
    entries = sorted(tree.entries(path, depth), key=lambda entry: paths.names(entry.path))
    return View(path=path, entries=tuple(entries))


def exists(tree: ReadableTree, path: str) -> bool:
    return tree.type_of(paths.normalise(path)) is not None


def apply(tree: Tree, command: Command) -> Receipt:
    """Carry out a write. Every check comes before the first change."""
    return _WRITES[command.command](tree, command)


def _create(tree: Tree, command: Command) -> Receipt:
    path = paths.normalise(command.path)
    if tree.type_of(path) == "directory":
        raise PathTakenError(f"{path} is a directory. Name a file inside it.")
    _check_parents(tree, path)
    return _write(tree, path, command.file_text)


def _str_replace(tree: Tree, command: Command) -> Receipt:
    path = paths.normalise(command.path)
    text = _read_file(tree, path)
    edited = edits.replace(text, command.old_str, command.new_str, path=path, first_match=command.lenient)
    return _write(tree, path, edited)


def _insert(tree: Tree, command: Command) -> Receipt:
    path = paths.normalise(command.path)
    text = _read_file(tree, path)
    if command.lenient:
        edited = edits.insert_or_append(text, command.insert_line, command.insert_text)
    else:
        edited = edits.insert(text, command.insert_line, command.insert_text, path=path)
    line = min(command.insert_line, len(edits.whole_lines(text))) + 1
    return replace(_write(tree, path, edited), line=line)


def _delete(tree: Tree, command: Command) -> Receipt:
    path = paths.removable(command.path)
    _existing(tree, path)
    tree.remove(path)
    return Receipt()


def _rename(tree: Tree, command: Command) -> Receipt:
    old, new = paths.movable(command.old_path, command.new_path)
    node_type = _existing(tree, old)
    if tree.type_of(new):
        raise PathTakenError(
            f"The destination {new} already exists. Delete it first, or choose another name."
        )
    _check_parents(tree, new)
    if node_type == "directory":
        _check_reachable(tree, old, new)
    tree.move(old, new)
    return Receipt()


_WRITES = {
    "create": _create,
    "str_replace": _str_replace,
    "insert": _insert,
    "delete": _delete,
    "rename": _rename,
}


def _existing(tree: ReadableTree, path: str) -> NodeType:
    node_type = tree.type_of(path)
    if node_type is None:
        raise MissingPathError(f"The path {path} does not exist. View {paths.ROOT} to see what does.")
    return node_type


def _read_file(tree: Tree, path: str) -> str:
    if _existing(tree, path) == "directory":
        raise MissingPathError(f"{path} is a directory, not a file. Name a file inside it.")
    return tree.read(path)


def _write(tree: Tree, path: str, text: str) -> Receipt:
    edits.as_bytes(text, path)
    return tree.write(path, text)


def _check_parents(tree: Tree, path: str) -> None:
    for parent in paths.parents(path):
        if tree.type_of(parent) == "file":
            raise PathTakenError(f"{parent} is a file, so nothing can be put inside it.")


def _check_reachable(tree: Tree, old: str, new: str) -> None:
    """Refuse a move that would push a directory's contents past the limits on a path."""
    for entry in tree.entries(old, None):
        paths.normalise(new + entry.path.removeprefix(old))
