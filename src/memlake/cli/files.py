"""The memory tool's operations by hand, on the store's files or on a folder."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from memlake.cli.common import STORE_OPTIONS, command, confirm, current_memory, json_option, yes_option
from memlake.cli.output import counted, note, print_json, say
from memlake.files import edits, paths
from memlake.files.archive import backup_file
from memlake.files.backend import FileSystemMemoryBackend, VolumeBackend
from memlake.files.errors import EditError
from memlake.sdk.store import StoreMemoryBackend

folder_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the files in DIRECTORY/memories instead of the store.",
)
# Notes are full of list items, and "- tea" is text, not flags. So these commands have no -h either.
_TAKES_TEXT = {"context_settings": {"ignore_unknown_options": True, "help_option_names": ["--help"]}}


@click.group("files", params=list(STORE_OPTIONS))
def files() -> None:
    """View and edit the memory tool's files.

    Paths begin with /memories. In the store, `search` finds the files and `undo` reverses any change.
    """


def _subcommand(name: str, **settings: Any) -> Callable[[Callable[..., None]], None]:
    """Add a command to `files` that is called with the chosen backend as its first argument."""

    def add(function: Callable[..., None]) -> None:
        @functools.wraps(function)
        def run(folder: Path | None, **arguments: Any) -> None:
            backend = FileSystemMemoryBackend(folder) if folder else StoreMemoryBackend(current_memory())
            function(backend, **arguments)

        files.add_command(command(name, **settings)(folder_option(run)))

    return add


@_subcommand("view")
@click.argument("path", default=paths.ROOT)
@click.option(
    "--range", "lines", nargs=2, type=int, metavar="FIRST LAST", help="Only these lines; -1 is the end."
)
def _view(backend: VolumeBackend, path: str, lines: tuple[int, int] | None) -> None:
    """Show a file with line numbers, or list a directory."""
    say(backend.view(path, lines))


@_subcommand("create", **_TAKES_TEXT)
@click.argument("path")
@click.argument("text", default="-")
def _create(backend: VolumeBackend, path: str, text: str) -> None:
    """Create or overwrite a file. Without TEXT, read standard input."""
    _done(f"Created {path}.", backend.create(path, _given(text)))


@_subcommand("str_replace", **_TAKES_TEXT)
@click.argument("path")
@click.argument("old")
@click.argument("new", default="")
def _str_replace(backend: VolumeBackend, path: str, old: str, new: str) -> None:
    """Replace text that occurs exactly once. Without NEW, delete it."""
    _done(f"Edited {path}.", backend.str_replace(path, old, new))


@_subcommand("insert", **_TAKES_TEXT)
@click.argument("path")
@click.argument("line", type=int)
@click.argument("text", default="-")
def _insert(backend: VolumeBackend, path: str, line: int, text: str) -> None:
    """Insert after a line; 0 is the top. Without TEXT, read standard input."""
    _done(f"Edited {path}.", backend.insert(path, line, _given(text)))


@_subcommand("delete")
@click.argument("path")
@yes_option
def _delete(backend: VolumeBackend, path: str, yes: bool) -> None:
    """Delete a file, or a directory with all that is in it."""
    if backend.memory_exists(paths.removable(path)):
        confirm(f"Delete {path}?", yes)
    _done(f"Deleted {path}.", backend.delete(path))


@_subcommand("rename")
@click.argument("old_path")
@click.argument("new_path")
def _rename(backend: VolumeBackend, old_path: str, new_path: str) -> None:
    """Move a file or directory to a path that is free."""
    _done(f"Renamed {old_path} to {new_path}.", backend.rename(old_path, new_path))


@_subcommand("list")
@click.argument("path", default=paths.ROOT)
@json_option
def _list(backend: VolumeBackend, path: str, as_json: bool) -> None:
    """List all that is below a directory."""
    found = backend.list_memories(path)
    if as_json:
        print_json(found)
    elif found:
        say("\n".join(found))
    else:
        note(f"There are no files in {path}.")


@_subcommand("stats")
@json_option
def _stats(backend: VolumeBackend, as_json: bool) -> None:
    """Count the files and their bytes."""
    stats = backend.get_memory_stats()
    if as_json:
        print_json(stats)
    else:
        say(f"{counted(stats['total_files'], 'file')}, {counted(stats['total_size_bytes'], 'byte')}")


@_subcommand("clear")
@yes_option
def _clear(backend: VolumeBackend, yes: bool) -> None:
    """Delete every file."""
    confirm("Delete every memory file?", yes)
    backend.clear_all_memory()
    note("Deleted every memory file.")


@_subcommand("backup")
@click.argument("zip_file", metavar="ZIP")
def _backup(backend: VolumeBackend, zip_file: str) -> None:
    """Write the files to a zip."""
    backend.backup_memory(zip_file)
    note(f"Wrote {backup_file(zip_file)}.")


@_subcommand("restore")
@click.argument("zip_file", metavar="ZIP")
@yes_option
def _restore(backend: VolumeBackend, zip_file: str, yes: bool) -> None:
    """Replace the files with those in a zip, which is checked first."""
    confirm(f"Replace every memory file with those in {zip_file}?", yes)
    backend.restore_memory(zip_file)
    note(f"Restored {zip_file}.")


def _given(text: str) -> str:
    if text != "-":
        return text
    data = sys.stdin.buffer.read(edits.MAX_FILE_BYTES + 1)
    if len(data) > edits.MAX_FILE_BYTES:
        raise EditError("The input is over 4 MiB, the limit for a file. Split it into several.")
    return edits.as_text(data, "standard input").removeprefix("\ufeff")


def _done(message: str, remark: str | None) -> None:
    note(f"{message} {remark}" if remark else message)
