"""The route that tells a client whom its token stands for, and which projects it can open."""

from __future__ import annotations

from dataclasses import dataclass

from fastapi import FastAPI
from starlette.requests import Request

from memlake.records import Caller, ProjectRef
from memlake.server.access import Identity, identity_of
from memlake.service import Service
from memlake.service.local import LocalService
from memlake.service.routes import API, Role


@dataclass(frozen=True)
class ProjectChoice:
    """`key` goes in the project header. It is empty for the project that needs no header."""

    key: str
    name: str


@dataclass(frozen=True)
class Session:
    user: str
    role: Role
    projects: list[ProjectChoice]


def add_session_route(app: FastAPI, service: Service) -> None:
    @app.get(f"{API}/session", tags=["session"], operation_id="session")
    def session(request: Request) -> Session:
        """The token's user and role, and the projects that it can open."""
        identity = identity_of(request)
        return Session(identity.user, identity.role, _choices(service, identity))


def _choices(service: Service, identity: Identity) -> list[ProjectChoice]:
    if identity.projects is not None:
        return [ProjectChoice(name, name) for name in identity.projects]
    choices = [ProjectChoice("", identity.home.name)] if identity.home else []
    if isinstance(service, LocalService):  # only a store can be asked what else it holds
        caller = Caller(user=identity.user, project=identity.home or ProjectRef(name=""), door="rest")
        home = identity.home and service.core.reader(caller).project
        choices += [ProjectChoice(*known) for known in service.records.projects(caller) if known.id != home]
    return choices
