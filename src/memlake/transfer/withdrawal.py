"""Supersedes what was imported from a source that no longer says it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from memlake.records import Actor, Record, Status, now
from memlake.store import Transaction
from memlake.transfer.items import Mirror
from memlake.write.operation import OpenOperation

# difflib's own rule of thumb for a close match.
_REWORDED = 0.6
_COMPARED_CHARACTERS = 300  # comparing is quadratic


def stale(tx: Transaction, actor: Actor, mirror: Mirror) -> Iterator[tuple[Record, dict[str, Any]]]:
    """The records that hold a key which the source has lost, and the fields that change in each."""
    present, lost = set(mirror.parts), defaultdict(set)
    for key, record_id in tx.transfers.keyed_under(actor, mirror.prefix):
        if key.removeprefix(mirror.prefix).partition(":")[0] not in present:
            lost[record_id].add(key)
    for record in tx.records.get_many(actor, lost).values():
        if record.scope == mirror.scope:  # one member's checkout must not retire what the team shares
            yield record, _without(tx, record, lost[record.id], mirror)


def withdraw(op: OpenOperation, mirror: Mirror) -> list[Record]:
    """Returns the records that ended. They give up their keys, so a note that comes back is stored anew."""
    ended = []
    for record, fields in list(stale(op.tx, op.actor, mirror)):
        changed = op.update(record, "superseded" if "status" in fields else "source removed", **fields)
        ended += [changed] * ("status" in fields)
    return ended


def predecessor(record: Record, ended: Sequence[Record]) -> Record | None:
    """The ended record of which this one is a rewording, if any."""
    matcher = SequenceMatcher(b=record.text[:_COMPARED_CHARACTERS], autojunk=False)
    best, best_ratio = None, _REWORDED
    for old in ended:
        if old.source == record.source and old.scope == record.scope:
            matcher.set_seq1(old.text[:_COMPARED_CHARACTERS])
            if matcher.quick_ratio() > best_ratio and (ratio := matcher.ratio()) > best_ratio:
                best, best_ratio = old, ratio
    return best


def _without(tx: Transaction, record: Record, lost: set[str], mirror: Mirror) -> dict[str, Any]:
    repeats = [key for key in record.repeat_keys if key not in lost]
    source_key = record.source_key
    if source_key in lost:
        source_key = repeats.pop(0) if repeats else None  # another source that says the same takes over
    fields: dict[str, Any] = {
        "source_key": source_key,
        "repeat_keys": tuple(repeats),
        "confirmations": max(0, record.confirmations - (len(record.repeat_keys) - len(repeats))),
        "metadata": {key: value for key, value in record.metadata.items() if key != "autoloaded"},
    }
    if record.source_key not in lost or source_key or fields["confirmations"] or _was_edited(tx, record):
        return fields
    if record.status == Status.QUARANTINED:  # superseded, it would be found again by date
        return fields | {"status": Status.DELETED}
    if record.status == Status.SUPERSEDED:
        return fields
    return fields | {"status": Status.SUPERSEDED, "until": max(mirror.at or now(), record.at)}


def _was_edited(tx: Transaction, record: Record) -> bool:
    """A note that its owner has reworded here is theirs, and no longer the file's."""
    return tx.history.steps(record)[0].change.record.text != record.text
