"""The team server's tokens. Only their digests are stored."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from memlake.records import now
from memlake.store.protocol import Connection
from memlake.store.tables.codec import from_micros, to_json, to_micros


@dataclass(frozen=True, kw_only=True)
class Grant:
    """What a token allows."""

    id: str
    user: str
    role: str
    projects: tuple[str, ...] | None  # None is every project
    created: datetime
    revoked: datetime | None = None


class Tokens:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, token: str, grant: Grant) -> None:
        self._db.execute(
            "INSERT INTO tokens (id, digest, owner, role, projects, created) VALUES (?, ?, ?, ?, ?, ?)",
            [
                grant.id,
                _digest(token),
                grant.user,
                grant.role,
                to_json(grant.projects),
                to_micros(grant.created),
            ],
        )

    def find(self, token: str) -> Grant | None:
        return next(iter(self._select("digest = ? AND revoked IS NULL", [_digest(token)])), None)

    def all(self) -> list[Grant]:
        return self._select("1 = 1 ORDER BY created", [])

    def revoke(self, grant_id: str) -> bool:
        """False if there is no such token."""
        sql = "UPDATE tokens SET revoked = coalesce(revoked, ?) WHERE id = ?"
        return bool(self._db.execute(sql, [to_micros(now()), grant_id]))

    def _select(self, condition: str, parameters: list[str]) -> list[Grant]:
        sql = f"SELECT id, owner, role, projects, created, revoked FROM tokens WHERE {condition}"
        return [
            Grant(
                id=id,
                user=user,
                role=role,
                projects=None if projects == "null" else tuple(json.loads(projects)),
                created=from_micros(created),
                revoked=revoked and from_micros(revoked),
            )
            for id, user, role, projects, created, revoked in self._db.rows(sql, parameters)
        ]


def _digest(token: str) -> str:
    """A token is 256 random bits, so it needs no salt and no slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()
