"""The checks that keep imported memory-tool files a proper tree."""

from __future__ import annotations

from memlake.errors import InputError
from memlake.files import paths
from memlake.records import Actor, Record, Scope, Status
from memlake.store import Transaction


def check_path(record: Record) -> None:
    if record.path is None:
        return
    if (normal := paths.removable(record.path)) != record.path:
        raise InputError(f"The path {record.path} must be written {normal}.")
    if record.scope != Scope.PROJECT:
        raise InputError(f"A memory file cannot be {record.scope}.")


def clash(tx: Transaction, actor: Actor, record: Record) -> str | None:
    """Why a file cannot lie at its path, if it cannot."""
    if record.path is None or record.status != Status.ACTIVE:
        return None
    for parent in paths.parents(record.path):
        if tx.records.at_path(actor, record.scope, parent):
            return f"{parent} is a file here, so {record.path} cannot be inside it."
    if tx.transfers.has_files_in(actor, record.path):
        return f"{record.path} is a directory here."
    return None
