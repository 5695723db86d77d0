"""Checking and mending the store and its index."""

from __future__ import annotations

from dataclasses import dataclass

from memlake.records import Caller
from memlake.service.core import Core
from memlake.service.routes import Role, route


@dataclass(frozen=True, kw_only=True)
class Checkup:
    location: str
    size: int  # bytes
    problems: list[str]  # each says how to mend it
    model: str | None  # None if search by meaning is turned off
    passages: int
    unembedded: int  # passages with no vector
    foreign: int  # passages whose vector another model made


class Health:
    def __init__(self, core: Core) -> None:
        self._core = core

    @route("GET", "/checkup", Role.ADMIN)
    def check(self, caller: Caller) -> Checkup:
        """Check the whole store. This reads all of it."""
        store, model = self._core.store, self._core.indexer.model
        problems = store.problems()
        with store.reading() as tx:
            counts = tx.passages.by_model()
        return Checkup(
            location=store.location,
            size=store.size(),
            problems=problems,
            model=model or None,
            passages=sum(counts.values()),
            unembedded=counts.get("", 0),
            foreign=sum(count for name, count in counts.items() if name not in ("", model)),
        )

    @route("POST", "/model", Role.READ)
    def prepare_model(self, caller: Caller) -> None:
        """Fetch the embedding model if need be, and load it."""
        if embedder := self._core.embedder:
            if self._core.config.download:
                embedder.prepare()
            embedder.embed(["ready"], query=True)

    @route("POST", "/index/rebuild", Role.ADMIN)
    def rebuild_index(self, caller: Caller) -> int:
        """Make all that is derived from the text again, but for vectors, and count the passages."""
        from memlake.write import topics

        with self._core.store.writing() as tx:
            for record in tx.records.everything():
                topics.refile(tx, record)
            return self._core.indexer.rebuild()

    @route("POST", "/index/fill", Role.WRITE)
    def fill_vectors(self, caller: Caller, *, limit: int = 256, everywhere: bool = False) -> int:
        """Embed up to `limit` of the caller's passages, or anyone's, that lack the current model's vector."""
        return self._core.indexer.fill(None if everywhere else self._core.reader(caller), limit)
