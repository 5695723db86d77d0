"""The passages that records are searched by. The backend's `Index` follows this table by itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlake.records import Record
from memlake.store.protocol import Connection
from memlake.store.tables.codec import batches, marks
from memlake.store.tables.records import SELECTED, to_record

_PASSAGE = "p.id, r.id, p.start, p.stop, p.terms"
_JOINED = "passages p JOIN records r ON r.seq = p.record"


class Passage(NamedTuple):
    id: int  # never reused
    record: str
    start: int
    stop: int
    terms: str  # separated by spaces, with repeats


class Passages:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, record_id: str, start: int, stop: int, terms: str) -> int:
        return int(
            self._db.value(
                "INSERT INTO passages (record, start, stop, terms)"
                " VALUES ((SELECT seq FROM records WHERE id = ?), ?, ?, ?) RETURNING id",
                [record_id, start, stop, terms],
            )
        )

    def remove(self, record_id: str) -> None:
        self._db.execute(
            "DELETE FROM passages WHERE record = (SELECT seq FROM records WHERE id = ?)", [record_id]
        )

    def get_many(self, ids: Iterable[int]) -> list[Passage]:
        return self._select("p.id", list(ids))

    def of(self, record_ids: Iterable[str]) -> list[Passage]:
        return self._select("r.id", list(record_ids))

    def unembedded(self, model: str, limit: int) -> list[tuple[Passage, Record]]:
        """Passages, of any user, that lack a vector from `model`."""
        rows = self._db.rows(
            f"SELECT {_PASSAGE}, {SELECTED} FROM {_JOINED} WHERE p.model < ? OR p.model > ? LIMIT ?",
            [model, model, limit],
        )
        width = len(Passage._fields)
        return [(Passage(*row[:width]), to_record(row[width:])) for row in rows]

    def has_other_model(self, model: str) -> bool:
        """Whether some vectors were made by another model, and so cannot be searched."""
        sql = "SELECT 1 FROM passages WHERE (model > '' AND model < ?) OR model > ? LIMIT 1"
        return bool(self._db.value(sql, [model, model]))

    def by_model(self) -> dict[str, int]:
        """How many passages each model embedded. Those without a vector count under ""."""
        return dict(self._db.rows("SELECT model, count(*) FROM passages GROUP BY model"))

    def _select(self, column: str, values: Sequence[int] | Sequence[str]) -> list[Passage]:
        return [
            Passage(*row)
            for batch in batches(values)
            for row in self._db.rows(
                f"SELECT {_PASSAGE} FROM {_JOINED} WHERE {column} IN ({marks(batch)})", batch
            )
        ]
