"""The queries that only import and export need, some of them across all users and projects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from memlake.records import Actor, Filter, Operation, Record, Scope
from memlake.store.protocol import Connection
from memlake.store.tables.codec import batches, from_micros, marks
from memlake.store.tables.filters import place, qualifying
from memlake.store.tables.records import SELECTED, to_record

# Sorts after every character that a source key's digests and separators use.
_KEY_END = "zzzzzzzz"


class Place(NamedTuple):
    """Whose a row is. The project is empty for a global record, and the user for a shared one."""

    project: str
    user: str


class Transfers:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def ids(self, actor: Actor, where: Filter) -> list[str]:
        """The qualifying records, in an order that is the same in every store that holds them."""
        sql, parameters = qualifying(actor, where, self._db.dialect)
        rows = self._db.rows(f"SELECT r.created, r.id FROM records r WHERE {sql}", parameters)
        return [record_id for _, record_id in sorted(rows)]

    def keyed_under(self, actor: Actor, scope: Scope, prefix: str) -> list[tuple[str, str]]:
        """The source keys that start with `prefix`, each with the undeleted record that holds it."""
        # Appending '' keeps the planner on the keys' index, and off those that walk the whole project.
        standing = "r.status || '' <> 'deleted' AND r.project || '' = ? AND r.owner = ?"
        bounds = [prefix, prefix + _KEY_END, *place(actor, scope)]
        rows = self._db.rows(
            f"SELECT r.source_key, r.id FROM records r WHERE r.source_key BETWEEN ? AND ? AND {standing}"
            " UNION ALL SELECT k.source_key, r.id FROM repeats k JOIN records r ON r.id = k.record"
            f" WHERE k.source_key BETWEEN ? AND ? AND {standing}",
            bounds * 2,
        )
        return sorted((key, record_id) for key, record_id in rows if key.startswith(prefix))

    def clear_history(self, record_id: str) -> None:
        """Make way for the history that a new record brings with it."""
        self._db.execute("DELETE FROM changes WHERE record = ?", [record_id])

    def operation_place(self, operation_id: str) -> Place | None:
        rows = self._db.rows("SELECT project, owner FROM operations WHERE id = ?", [operation_id])
        return Place(*rows[0]) if rows else None

    def all_records(self) -> Iterator[tuple[Place, Record]]:
        keys = sorted(self._db.rows("SELECT created, id FROM records"))
        for batch in batches([record_id for _, record_id in keys]):
            sql = f"SELECT {SELECTED}, r.project, r.owner FROM records r WHERE r.id IN ({marks(batch)})"
            found = [(Place(*row[-2:]), to_record(row)) for row in self._db.rows(sql, batch)]
            yield from sorted(found, key=lambda pair: (pair[1].created, pair[1].id))

    def all_operations(self, *, but_only: str) -> Iterator[tuple[Place, Operation]]:
        """Oldest first, without those whose every change was to create a record by the action `but_only`."""
        rows = self._db.rows(
            "SELECT project, owner, id, name, at, door, deliberate FROM operations o"
            " WHERE project <> '' AND EXISTS (SELECT 1 FROM changes c WHERE c.operation = o.id"
            " AND (c.action <> ? OR c.previous IS NOT NULL)) ORDER BY seq",
            [but_only],
        )
        for project, user, id, name, at, door, deliberate in rows:
            yield (
                Place(project, user),
                Operation(
                    id=id, name=name, at=from_micros(at), actor=user, door=door, deliberate=bool(deliberate)
                ),
            )

    def all_tombstones(self) -> list[tuple[Place, str]]:
        rows = self._db.rows("SELECT DISTINCT project, owner, digest FROM tombstones")
        return [
            (Place(project, user), digest)
            for project, user, digest in sorted(rows, key=lambda row: row[::-1])
        ]

    def add_tombstone(self, where: Place, digest: str) -> None:
        sql = "SELECT 1 FROM tombstones WHERE digest = ? AND project = ? AND owner = ?"
        if not self._db.value(sql, [digest, *where]):
            self._db.execute("INSERT INTO tombstones VALUES (?, ?, ?)", [digest, *where])
