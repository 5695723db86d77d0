"""Draws from imported turns what capture would have: facts by its rules, and each conversation's event.

No language model is asked. A year of transcripts would spend a day's allowance at once, and what came
of it later could not be undone with the import.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from memlake.capture import facts, rules
from memlake.capture.candidates import Gates, Message
from memlake.capture.conversation import update_event
from memlake.records import Actor, Kind, Record, Status
from memlake.write.operation import OpenOperation
from memlake.write.writer import Writer


def is_captured(record: Record) -> bool:
    """Whether this is a turn of a transcript. Other tools' turns arrive with their own facts and events."""
    return record.kind == Kind.TURN and (record.source_key or "").startswith("turn:")


def find_facts(writer: Writer, actor: Actor, turn: Record, gates: Gates) -> list[facts.Ready]:
    """The slow part, which needs no lock. The facts get the keys that capture would have given them."""
    if not is_captured(turn) or turn.status != Status.ACTIVE:
        return []
    findings = facts.keyed(rules.extract(Message.of(turn)), "rules")
    actor = replace(actor, door=turn.source)  # a fact's source is its door, and nobody typed this one
    return [facts.prepare(writer, actor, finding) for finding in findings if gates.admit(finding.candidate)]


def update_events(op: OpenOperation, turns: Iterable[Record], gates: Gates) -> None:
    if gates.events:
        for conversation in dict.fromkeys(turn.conversation for turn in turns if is_captured(turn)):
            update_event(op, conversation or "")
