"""What `purge` alone may do: delete a record's rows, and rewrite history and the queue."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from memlake.records import Actor
from memlake.store.protocol import Connection
from memlake.store.tables.codec import batches, decode, encode, marks, to_json
from memlake.store.tables.filters import visible


class Erasure:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def projects(self, user: str) -> list[str]:
        """Every project in which the user has stored or queued anything."""
        rows = self._db.rows(
            "SELECT project FROM operations WHERE owner = ? UNION SELECT project FROM jobs WHERE owner = ?",
            [user, user],
        )
        return [project for (project,) in rows]

    def versions(self, actor: Actor) -> Iterator[tuple[int, str, dict[str, Any]]]:
        """Each change to a record that the actor sees: its number, the record's id and what it overwrote."""
        sql, scope = visible(actor)
        joined = "changes c JOIN records r ON r.id = c.record"
        keys = self._db.rows(f"SELECT c.seq FROM {joined} WHERE c.previous IS NOT NULL AND {sql}", scope)
        for batch in batches([seq for (seq,) in keys]):
            rows = self._db.rows(
                f"SELECT seq, record, previous FROM changes WHERE seq IN ({marks(batch)})", batch
            )
            yield from ((seq, record, decode(json.loads(previous))) for seq, record, previous in rows)

    def rewrite_version(self, seq: int, previous: dict[str, Any]) -> None:
        encoded = to_json({name: encode(value) for name, value in previous.items()})
        self._db.execute("UPDATE changes SET previous = ? WHERE seq = ?", [encoded, seq])

    def jobs(self, actor: Actor) -> list[tuple[int, Any]]:
        """The actor's unfinished jobs: each one's number, and its payload and error together."""
        rows = self._db.rows(
            "SELECT seq, payload, error FROM jobs WHERE project = ? AND owner = ? AND state <> 'done'",
            [actor.project, actor.user],
        )
        return [(seq, [json.loads(payload), error]) for seq, payload, error in rows]

    def drop_job(self, seq: int) -> None:
        """It keeps its name, so that the same request is not queued again."""
        self._db.execute("UPDATE jobs SET state = 'done', error = NULL, payload = '{}' WHERE seq = ?", [seq])

    def erase(self, record_id: str) -> None:
        """Its history, links, topics and injections go with it."""
        self._db.execute("DELETE FROM records WHERE id = ?", [record_id])
