"""The checks that keep imported memory-tool files a proper tree."""

from __future__ import annotations

from memlake.errors import InputError
from memlake.files import paths
from memlake.files.stored import StoredFiles
from memlake.guard.secrets import redact
from memlake.records import Actor, Record, Scope, Status
from memlake.store import Transaction


def check_path(record: Record) -> None:
    if record.path is None:
        return
    if (normal := paths.removable(record.path)) != record.path:
        raise InputError(f"The path {record.path} must be written {normal}.")
    if found := redact(record.path).found:
        raise InputError(f"The path holds what looks like a secret ({', '.join(found)}). Rename the file.")
    if record.scope != Scope.PROJECT:
        raise InputError(f"A memory file cannot be {record.scope}.")


def clash(tx: Transaction, actor: Actor, record: Record) -> str | None:
    """Why a file cannot lie at its path, if it cannot."""
    if record.path is None or record.status != Status.ACTIVE:
        return None
    files = StoredFiles(tx, actor)
    for parent in paths.parents(record.path):
        if files.type_of(parent) == "file":
            return f"{parent} is a file here, so {record.path} cannot be inside it."
    if files.type_of(record.path) == "directory":
        return f"{record.path} is a directory here."
    return None
