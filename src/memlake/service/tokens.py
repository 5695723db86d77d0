"""Making and revoking the team server's tokens.

None of this has a route. Whoever can make a token can act as anyone, so it takes access to the database.
"""

from __future__ import annotations

import secrets

from memlake.errors import NotFoundError
from memlake.records import new_id, now
from memlake.service.core import Core
from memlake.service.routes import Role
from memlake.store.tables.tokens import Grant

_PREFIX = "mlk_"  # lets secret scanners, memlake's own included, recognise a token


class Tokens:
    def __init__(self, core: Core) -> None:
        self._store = core.store

    def create(self, user: str, role: Role, projects: tuple[str, ...] | None) -> tuple[str, Grant]:
        """A new token, which cannot be shown again, and what it allows."""
        token = _PREFIX + secrets.token_hex(32)
        grant = Grant(id=new_id(), user=user, role=str(role), projects=projects, created=now())
        with self._store.writing() as tx:
            tx.tokens.add(token, grant)
        return token, grant

    def find(self, token: str) -> Grant | None:
        """None for a token that is unknown or revoked."""
        with self._store.reading() as tx:
            return tx.tokens.find(token)

    def all(self) -> list[Grant]:
        with self._store.reading() as tx:
            return tx.tokens.all()

    def revoke(self, id: str) -> None:
        with self._store.writing() as tx:
            if not tx.tokens.revoke(id):
                raise NotFoundError("No token has that id. `memlake token list` shows them.")
