"""The rules for paths under /memories, the same for every backend."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from pathlib import PurePath
from urllib.parse import unquote

from memlake.files.errors import MemoryPathError

ROOT = "/memories"
MAX_LENGTH = 1024
MAX_DEPTH = 32
MAX_NAME_BYTES = 255  # what ext4, APFS and NTFS all accept, so that a backup restores anywhere
RESERVED_PREFIX = ".memlake-"  # a folder's lock, and the work space of a restore

# Control characters and line separators would forge rows in a listing; surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def normalise(path: object) -> str:
    """The one spelling of `path`: no `.`, `..`, doubled or final slash."""
    text = _checked(path.as_posix() if isinstance(path, PurePath) else path)
    names: list[str] = []
    for name in text.removeprefix(ROOT).split("/"):
        if name == "..":
            if not names:
                raise MemoryPathError(f"The path {text} leads out of {ROOT}.")
            names.pop()
        elif name not in ("", "."):
            _check_name(name, text)
            names.append(name)
    if len(names) > MAX_DEPTH:
        raise MemoryPathError(f"A path may be at most {MAX_DEPTH} levels deep; this one has {len(names)}.")
    return "/".join([ROOT, *names])


def removable(path: object) -> str:
    """Normalise a path that is about to be deleted or moved away."""
    normal = normalise(path)
    if normal == ROOT:
        raise MemoryPathError(f"{ROOT} itself cannot be deleted or renamed. Name something inside it.")
    return normal


def movable(old_path: object, new_path: object) -> tuple[str, str]:
    """Normalise both ends of a move."""
    old, new = removable(old_path), normalise(new_path)
    if is_inside(new, old):
        raise MemoryPathError(f"{old} cannot be moved into itself.")
    return old, new


def check_no_clash(files: Collection[str]) -> None:
    """Refuse a set of files in which one would have to be another's directory."""
    for path in files:
        if clash := next((parent for parent in parents(path) if parent in files), None):
            raise MemoryPathError(f"{clash} cannot be both a file and a directory.")


def is_inside(path: str, directory: str) -> bool:
    return path.startswith(directory + "/")


def is_hidden(path: str, below: str = ROOT) -> bool:
    """Whether any name of `path` after the directory `below` starts with a dot."""
    return "/." in path.removeprefix(below)


def relative(path: str) -> str:
    return path.removeprefix(ROOT).lstrip("/")


def names(path: str) -> list[str]:
    """The names after the root. As a sort key, they keep a directory's contents right behind it."""
    return path.split("/")[2:]


def parents(path: str) -> list[str]:
    """The directories between the root and `path`, outermost first."""
    parts = names(path)
    return ["/".join([ROOT, *parts[:count]]) for count in range(1, len(parts))]


def _checked(path: object) -> str:
    if not isinstance(path, str):
        raise MemoryPathError(f"A path must be a string, not {type(path).__name__}.")
    if len(path) > MAX_LENGTH:
        raise MemoryPathError(f"A path may have at most {MAX_LENGTH:,} characters; this has {len(path):,}.")
    if _UNPRINTABLE.search(path):
        raise MemoryPathError(f"The path {path!r} has a control character in it.")
    if path != ROOT and not is_inside(path, ROOT):
        raise MemoryPathError(f"A path must begin with {ROOT}/, and {path!r} does not.")
    if "\\" in path:
        raise MemoryPathError(f"The path {path} has a backslash. Separate names with /.")
    return path


def _check_name(name: str, path: str) -> None:
    if _disguises_traversal(name):
        raise MemoryPathError(f"The name {name!r} in {path} could be read as a way out of {ROOT}.")
    if name.casefold().startswith(RESERVED_PREFIX):
        raise MemoryPathError(f"Names that begin with {RESERVED_PREFIX} are reserved. Choose another.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise MemoryPathError(f"A name may have at most {MAX_NAME_BYTES} bytes. Shorten {name[:40]}...")


def _disguises_traversal(name: str) -> bool:
    """Whether something downstream could take `name` for `.` or `..`.

    A web server decodes percent signs, some file systems fold full-width dots, and Windows drops
    final dots and spaces.
    """
    decoded = name
    while (again := unquote(decoded)) != decoded:
        decoded = again
    parts = re.split(r"[/\\]", unicodedata.normalize("NFKC", decoded))
    return "\0" in decoded or any(part and not part.strip(". ") for part in parts)
