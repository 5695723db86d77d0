"""Reversing an operation, as a new operation."""

from __future__ import annotations

from memlake.errors import NotFoundError
from memlake.records import Operation, Record, Status, Undone
from memlake.write.operation import OpenOperation, differences, released


def undo(op: OpenOperation, operation_id: str | None) -> Undone:
    """Put back each record that the operation changed, unless something has changed it since."""
    target = _chosen(op, operation_id)
    restored, skipped = [], []
    for record_id in op.tx.history.touched(target.id):
        record = op.tx.records.get_many(op.actor, [record_id]).get(record_id)
        if record and (earlier := _state_before(op, record, target)) and _has_room(op, earlier):
            op.restore(record, "undone", earlier)
            restored.append(record_id)
        else:
            skipped.append(record_id)
    return Undone(operation=target, restored=tuple(restored), skipped=tuple(skipped))


def _chosen(op: OpenOperation, operation_id: str | None) -> Operation:
    if operation_id is not None:
        return op.tx.history.operation(op.actor, operation_id)
    if latest := op.tx.history.operations(op.actor, limit=1, deliberate_only=True):
        return latest[0]
    raise NotFoundError("There is nothing of yours to undo in this project.")


def _state_before(op: OpenOperation, record: Record, target: Operation) -> Record | None:
    """None if the record is no longer as the operation left it."""
    steps = [step for step in op.tx.history.steps(record) if step.change.operation.id == target.id]
    if differences(record, steps[-1].change.record):
        return None
    return steps[0].before or released(record)


def _has_room(op: OpenOperation, state: Record) -> bool:
    """Whether the source key and the path that the record would take back are still free."""
    records = op.tx.records
    holders = []
    if state.source_key:
        holders.append(records.from_source(op.actor, state.scope, state.source_key))
    if state.path and state.status == Status.ACTIVE:
        holders.append(records.at_path(op.actor, state.scope, state.path))
    return all(holder is None or holder.id == state.id for holder in holders)
