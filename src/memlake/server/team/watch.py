"""What operators see: a log line and Prometheus figures for each request, and never a memory's text."""

from __future__ import annotations

import logging
import time
import traceback
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("memlake.server")


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "memlake_requests", "Requests answered.", ("route", "status"), registry=self._registry
        )
        self._seconds = Histogram(
            "memlake_request_seconds", "Time to answer a request.", ("route",), registry=self._registry
        )

    def note(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    async def page(self, request: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)


class Watched:
    """Names a request by its route, because its path and query may hold what users wrote."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, sending)
        finally:
            seconds, matched = time.perf_counter() - started, scope.get("route")
            route = getattr(matched, "operation_id", None) or getattr(matched, "name", None) or "unrouted"
            user = getattr(scope.get("state", {}).get("identity"), "user", "-")
            self._metrics.note(route, status, seconds)
            log.info("%s %d %.0f ms user=%s", route, status, seconds * 1000, user)


class _Discreet(logging.Formatter):
    """Shows where an exception arose and its class, but not its message, which may quote its input."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + str(ei[0].__name__)


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    log.setLevel(logging.INFO)
