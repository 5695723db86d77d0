"""Requests on their way to another memory system, held in the durable queue until it has taken them."""

from __future__ import annotations

from collections.abc import Callable

from memlake.capture.intake import queued_request, request_payload
from memlake.capture.queue import Handler, Queue
from memlake.capture.requests import MemoryRequest
from memlake.records import Actor
from memlake.store import Store
from memlake.store.tables.jobs import Job

_LEASE_MARGIN = 30  # seconds; generous, because here an overrun sends a request twice


class Outbox:
    def __init__(
        self, store: Store, actor: Actor, kind: str, send: Callable[[MemoryRequest], object], timeout: float
    ) -> None:
        self._store = store
        self._actor = actor
        self._kind = kind
        self._send = send
        self._handler = Handler((kind,), self._deliver, 1, timeout + _LEASE_MARGIN)

    def put(self, user: str, request: MemoryRequest, *, wait: bool) -> None:
        """Queue a request, once for each block id. With `wait`, also send it."""
        queue, payload = Queue(self._store, self._actor, user), request_payload(request)
        if wait:
            queue.run_now(self._handler, self._kind, str(request.block_id), payload)
        else:
            queue.add(self._kind, str(request.block_id), payload)

    def send_next(self) -> bool:
        """False if nothing is due."""
        return Queue(self._store, self._actor).step(self._handler) is not None

    def _deliver(self, jobs: list[Job]) -> int:
        for job in jobs:
            self._send(queued_request(job))
            with self._store.writing() as tx:
                tx.jobs.finish(job)
        return len(jobs)
