"""Commands about operations: history, undo and reset."""

from __future__ import annotations

import click

from memlake.cli.common import choice, command, confirm, current_memory, json_option, yes_option
from memlake.cli.output import counted, minute, note, print_json, print_table, summary
from memlake.records import Change, Filter, Operation, Scope

_SKIPPED_SHOWN = 20
_SCOPE_WORDS = {
    Scope.PROJECT: "your memories in {project}",
    Scope.GLOBAL: "your global memories",
    Scope.SHARED: "what you shared in {project}",
}


@command("history")
@click.argument("id", required=False)
@click.option(
    "--limit", "-n", type=click.IntRange(0), default=20, show_default=True, help="How many operations."
)
@click.option("--all", "everything", is_flag=True, help="Also what capture and automatic upkeep did.")
@json_option
def history(id: str | None, limit: int, everything: bool, as_json: bool) -> None:
    """Show a memory's versions or, with no ID, your latest operations."""
    memory = current_memory()
    if id is not None:
        changes = memory.history(id)
        if as_json:
            print_json(changes)
        else:
            print_table(("OPERATION", "WHEN", "BY", "CHANGE", "TEXT"), map(_change_row, changes))
        return
    operations = memory.service.records.operations(memory.caller, limit=limit, deliberate_only=not everything)
    if as_json:
        print_json(operations)
    elif operations:
        print_table(("OPERATION", "WHEN", "BY", "WHAT"), map(_operation_row, operations))
    else:
        note("Nothing has changed here yet." if everything else "You have changed nothing here. See --all.")


@command("undo")
@click.argument("operation", required=False)
@json_option
def undo(operation: str | None, as_json: bool) -> None:
    """Reverse your last operation, or one that `history` lists.

    An undo is an operation too, so a second `undo` redoes. Memories that were changed since are left alone.
    """
    undone = current_memory().undo(operation)
    if as_json:
        print_json(undone)
    target = undone.operation
    note(f"Undid `{target.name}` of {minute(target.at)} ({target.id}) for {counted(len(undone.restored))}.")
    if skipped := undone.skipped:
        listed = ", ".join(skipped[:_SKIPPED_SHOWN]) + ", …" * (len(skipped) > _SKIPPED_SHOWN)
        note(f"Skipped {counted(len(skipped))} changed or replaced since: {listed}")


@command("reset")
@click.option(
    "--scope",
    "names",
    multiple=True,
    type=choice(*Scope),
    default=["project"],
    show_default=True,
    help="Which of your memories. Repeatable.",
)
@yes_option
@json_option
def reset(names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Delete all your memories in this project. `undo` brings them back."""
    memory, scopes = current_memory(), [Scope(name) for name in names]
    subject = " and ".join(_SCOPE_WORDS[scope] for scope in scopes).format(project=memory.caller.project.name)
    confirm(f"Delete {subject}?", yes)
    deleted = memory.service.records.reset(memory.caller, scopes)
    if as_json:
        print_json({"deleted": deleted})
    note(f"Deleted {counted(deleted)}. `memlake undo` reverses this." if deleted else "Nothing to delete.")
    if left := memory.service.records.count(memory.caller, where=Filter(scopes=(Scope.GLOBAL,))):
        note(f"Kept {counted(left, 'global memory', 'global memories')}; `--scope global` deletes those.")


def _by(operation: Operation) -> str:
    return f"{operation.actor} ({operation.door})"


def _change_row(change: Change) -> tuple[str, ...]:
    what = f"edited {', '.join(change.changed)}" if change.action == "edited" else change.action
    return change.operation.id, minute(change.at), _by(change.operation), what, summary(change.record)


def _operation_row(operation: Operation) -> tuple[str, ...]:
    return operation.id, minute(operation.at), _by(operation), f"{operation.name}: {counted(operation.size)}"
