"""A conversation's one event: what was asked, which files changed, and how it ended."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from memlake.capture.summary import gist
from memlake.records import Draft, Kind, Link, LinkType, Record, Scope, Status
from memlake.write.operation import OpenOperation
from memlake.write.writer import new_record

ASSISTANT = "assistant"
_MACHINES = frozenset({ASSISTANT, "tool", "system"})

# Characters, so that the event fits in one line of a briefing (`recall.render.LINE_WIDTH`).
_ASKED = 90
_ENDED = 120
# Only these are read, so that the time under the write lock does not grow with the conversation.
_FIRST_TURNS = 20
_LAST_TURNS = 100
_FILES_NAMED = 4
_FILES_KEPT = 30
_PATH_CHARACTERS = 120

_THANKS = re.compile("thank|thx|cheers|bye|谢|辛苦|再见", re.IGNORECASE)


def is_from_person(turn: Record) -> bool:
    return turn.speaker not in _MACHINES


def update_event(op: OpenOperation, conversation: str) -> None:
    """Write the event, or bring it up to date. One that the user deleted or purged stays gone."""
    records, key = op.tx.records, f"conversation:{conversation}"
    event = records.from_source(op.actor, Scope.PROJECT, key)
    withdrawn = event is not None and event.status not in (Status.ACTIVE, Status.ARCHIVED)
    if withdrawn or records.is_buried(op.actor, Scope.PROJECT, key):
        return
    fields = _account(_both_ends(op, conversation), event)
    if fields and event:
        op.update(event, "continued", status=Status.ACTIVE, **fields)
    elif fields:
        op.insert(
            new_record(op.actor, Draft(kind=Kind.EVENT, source_key=key, conversation=conversation, **fields))
        )


def _both_ends(op: OpenOperation, conversation: str) -> list[Record]:
    end = op.tx.records.next_position(op.actor, conversation)
    spans = [(0, _FIRST_TURNS - 1), (max(_FIRST_TURNS, end - _LAST_TURNS), end)]
    turns = (turn for span in spans for turn in op.tx.records.turns(op.actor, conversation, *span))
    return [turn for turn in turns if turn.status is Status.ACTIVE]


def _account(turns: list[Record], event: Record | None) -> dict[str, Any] | None:
    """The event's fields. None while nothing but pleasantries were exchanged."""
    typed = [turn for turn in turns if is_from_person(turn)]
    first, asked = _first_gist(typed, _ASKED)
    files = _changed_files([*reversed(turns), *filter(None, [event])])
    if not (turns and (first or files)):
        return None
    last, last_asked = _first_gist(reversed(typed), _ASKED)
    answers = _answers(turns, last)
    answer, ended = _first_gist(answers, _ENDED)
    more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    parts = {
        "Asked": asked,
        "Last asked": last_asked if last_asked != asked else "",
        "Ended": ended if answers else "without an answer",
        "Changed": ", ".join(files[:_FILES_NAMED]) + more,
    }
    return {
        "text": "\n".join(f"{label}: {text}" for label, text in parts.items() if text),
        "at": turns[-1].at,
        "metadata": {"files": files[:_FILES_KEPT]} if files else {},
        "links": tuple(Link(LinkType.DERIVED_FROM, turn.id) for turn in (first, last, answer) if turn),
    }


def _answers(turns: list[Record], request: Record | None) -> list[Record]:
    """Claude's turns in answer to a request, latest first. "You're welcome" answers a later turn."""
    answers: list[Record] = []
    for turn in turns[turns.index(request) + 1 if request else 0 :]:
        if is_from_person(turn) and answers and _THANKS.search(turn.text):
            break
        if turn.speaker == ASSISTANT:
            answers.append(turn)
    return answers[::-1]


def _first_gist(turns: Iterable[Record], characters: int) -> tuple[Record | None, str]:
    gists = (
        (turn, gist(turn.text, characters * len(turn.text.encode()) // len(turn.text))) for turn in turns
    )
    return next(((turn, text) for turn, text in gists if text), (None, ""))


def _changed_files(records: list[Record]) -> list[str]:
    lists = (record.metadata.get("files") for record in records)
    names = (name for listed in lists if isinstance(listed, list) for name in listed)
    return list(dict.fromkeys(name[-_PATH_CHARACTERS:] for name in names if isinstance(name, str)))
