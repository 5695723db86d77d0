"""Admitting the holders of stored tokens, each at a bounded rate."""

from __future__ import annotations

import threading
import time

from starlette.exceptions import HTTPException

from memlake.errors import StoreError
from memlake.records import ProjectRef
from memlake.server.access import Identity
from memlake.server.team.watch import log
from memlake.service.routes import Role
from memlake.service.tokens import Tokens


class TokenGate:
    """Asks the store on every request, so that a revoked token stops working on every server at once."""

    def __init__(self, tokens: Tokens, per_minute: int) -> None:
        self._tokens = tokens
        self._per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}  # by token: requests left, and when that was so
        self._lock = threading.Lock()

    def identify(self, token: str) -> Identity | None:
        try:
            grant = self._tokens.find(token)
        except StoreError as error:  # its message names the database, and nobody has been admitted yet
            log.warning("%s", error)
            raise HTTPException(503, "The team server cannot reach its store. Try again.") from error
        if grant is None:
            return None
        if self._per_minute:
            self._spend(grant.id)
        only = ProjectRef(name=grant.projects[0]) if grant.projects and len(grant.projects) == 1 else None
        return Identity(user=grant.user, role=Role(grant.role), projects=grant.projects, home=only)

    def _spend(self, token_id: str) -> None:
        per_second = self._per_minute / 60
        with self._lock:
            moment = time.monotonic()
            left, since = self._buckets.get(token_id, (self._per_minute, moment))
            left = min(self._per_minute, left + (moment - since) * per_second)
            if left < 1:
                message = (
                    f"This token is over its limit of {self._per_minute:,} requests a minute. Try again."
                )
                raise HTTPException(429, message, {"Retry-After": str(int((1 - left) / per_second) + 1)})
            self._buckets[token_id] = (left - 1, moment)
