"""The `review` command: what waits for a person's judgement."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple

import click

from memlake.cli.common import command, current_memory, json_option
from memlake.cli.output import day, label, note, print_json, say
from memlake.errors import InputError
from memlake.memory import Memory
from memlake.records import Record, Status
from memlake.text.fence import revealed
from memlake.upkeep.review import Decision, Review

_DONE = {
    Decision.APPROVE: "Approved {id}.",
    Decision.REJECT: "Rejected {id}.",
    Decision.KEEP: "Kept {id}, in place of what it was in conflict with.",
    Decision.BOTH: "Kept {id} and what it was in conflict with.",
    Decision.CONFIRM: "Confirmed {id}.",
    Decision.ARCHIVE: "Archived {id}.",
}
_SKIP, _QUIT = "skip", "quit"


class _Answer(NamedTuple):
    decision: Decision
    id: str
    other: str | None = None


class _Question(NamedTuple):
    heading: str
    records: list[Record]
    answers: dict[str, _Answer]


@command("review")
@click.argument("decision", required=False, type=click.Choice([str(each) for each in Decision]))
@click.argument("id", required=False)
@click.option("--list", "only_list", is_flag=True, help="List without asking, as in a pipe.")
@click.option("--limit", "-n", type=click.IntRange(1), default=50, show_default=True, help="Of each sort.")
@json_option
def review(decision: str | None, id: str | None, only_list: bool, limit: int, as_json: bool) -> None:
    """Judge quarantined text, possible conflicts and old facts.

    In a terminal it asks about each in turn. Or decide on one ID:

    \b
      approve, reject    quarantined text; approving needs a person at a terminal
      keep, both         a conflict: this one is true, or both are
      confirm, archive   a fact that nobody has confirmed for long
    """
    if decision and not id:
        raise click.UsageError(f"Give the ID of the memory, as in `memlake review {decision} ID`.")
    memory = current_memory()
    if decision and id:
        if decision == Decision.APPROVE:
            _ask_approval(memory.get(id))
        record = _carry_out(memory, _Answer(Decision(decision), id))
        if as_json:
            print_json(record)
        return
    pending = memory.service.upkeep.review(memory.caller, limit=limit)
    questions = list(_questions(pending))
    if as_json:
        print_json(pending)
    elif not questions:
        note("Nothing waits for review.")
    elif only_list or not _is_interactive():
        say("\n\n".join(map(_describe, questions)))
        note("\nRun `memlake review` in a terminal to decide, or see `memlake review --help`.")
    else:
        _walk_through(memory, questions)


def _questions(pending: Review) -> Iterator[_Question]:
    for held in pending.quarantined:
        answers = {str(each): _Answer(each, held.record.id) for each in (Decision.APPROVE, Decision.REJECT)}
        yield _Question(f"Quarantined: it {held.reason}", [held.record], answers)
    for conflict in pending.conflicts:
        newer, older = conflict.newer, conflict.older
        answers = {
            "newer": _Answer(Decision.KEEP, newer.id, older.id),
            "older": _Answer(Decision.KEEP, older.id, newer.id),
            "both": _Answer(Decision.BOTH, newer.id, older.id),
        }
        yield _Question("Possible conflict, the newer first", [newer, older], answers)
    for record in pending.stale:
        answers = {str(each): _Answer(each, record.id) for each in (Decision.CONFIRM, Decision.ARCHIVE)}
        yield _Question(f"Not confirmed since {day(record.confirmed or record.at)}", [record], answers)


def _describe(question: _Question) -> str:
    return "\n".join([question.heading, *map(_entry, question.records)])


def _entry(record: Record) -> str:
    """The whole text, with what it hides made visible: this is what a person vouches for."""
    about = ", ".join(filter(None, (label(record), record.category, record.speaker, f"from {record.source}")))
    return revealed(f"  {record.id}  {day(record.at)}  {about}\n{record.text}").replace("\n", "\n    ")


def _walk_through(memory: Memory, questions: list[_Question]) -> None:
    for question in questions:
        if any(memory.get(record.id).status != record.status for record in question.records):
            continue  # an earlier answer settled it
        note("\n" + _describe(question))
        choices = click.Choice([*question.answers, _SKIP, _QUIT], case_sensitive=False)
        reply = click.prompt("Your decision", type=choices, default=_SKIP, err=True)
        if reply == _QUIT:
            return
        if reply != _SKIP:
            try:
                _carry_out(memory, question.answers[reply])
            except InputError as error:
                note(f"Not done: {error}")


def _ask_approval(record: Record) -> None:
    """Claude runs commands without a terminal, so this keeps a planted text from approving itself."""
    if not _is_interactive():
        raise InputError("Approval needs a person: run this in a terminal, or use `memlake ui`.")
    if record.status == Status.QUARANTINED:
        note(_entry(record))
        click.confirm("Let Claude recall this?", abort=True, err=True)


def _carry_out(memory: Memory, answer: _Answer) -> Record:
    record = memory.service.upkeep.resolve(memory.caller, answer.id, answer.decision, other=answer.other)
    note(_DONE[answer.decision].format(id=record.id))
    return record


def _is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
