"""What every request passes before it reaches a route: the token, the body limit and, locally, its origin."""

from __future__ import annotations

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memlake.errors import MemlakeError
from memlake.server.access import Gate, admit
from memlake.server.errors import error_response
from memlake.service.routes import BODY_LIMIT

# The page's own files hold no memory, and must load before a person can sign in.
_OPEN_PATHS = ("/", "/health")
_OPEN_FOLDER = "/page/"

_SAFETY_HEADERS = {
    # Trusted Types with no policy makes the browser itself refuse innerHTML and its kin.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Admission:
    """Asks for a token on every path that is not listed as open, so a new route is closed by default."""

    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app = app
        self._gate = gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, path, send = Request(scope), scope["path"], _with_safety_headers(send)
        try:
            if path not in _OPEN_PATHS and not path.startswith(_OPEN_FOLDER):
                request.state.identity = await run_in_threadpool(admit, self._gate, request)
            _check_size(int(request.headers.get("Content-Length", 0)))
        except (HTTPException, MemlakeError) as error:
            return await error_response(error)(scope, receive, send)
        return await self._app(scope, _limited(receive), send)


class LoopbackOnly:
    """Refuses other websites, whether they call this port or point a name of their own at it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(Headers(scope=scope)):
            return await self._app(scope, receive, send)
        refusal = HTTPException(403, "This server answers only its own page, at 127.0.0.1 or localhost.")
        return await error_response(refusal)(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host = headers.get("Host", "")
    name, _, port = host.partition(":")  # any port, since an SSH tunnel may have another
    own = f"http://{host}"
    return (
        name in ("127.0.0.1", "localhost") and (port or "80").isdigit() and headers.get("Origin", own) == own
    )


def _check_size(size: int) -> None:
    if size > BODY_LIMIT:
        raise HTTPException(
            413, f"A request's body may have at most {BODY_LIMIT >> 20} MiB. Send it in parts."
        )


def _limited(receive: Receive) -> Receive:
    """Counts a body as it arrives, since a chunked one states no length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size)
        return message

    return counting


def _with_safety_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_SAFETY_HEADERS)
        await send(message)

    return sending
