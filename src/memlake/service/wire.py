"""A facet method's arguments as an HTTP request, with secrets removed, and its result from the answer."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, get_type_hints
from urllib.parse import quote

from pydantic import TypeAdapter

from memlake.errors import InputError, NotFoundError
from memlake.guard.secrets import redact_value
from memlake.records import local
from memlake.service.routes import BODY_LIMIT, Route

# Members that name something. Redacting one would make it name something else.
_NAMES = frozenset(
    (
        "id",
        "ids",
        "key",
        "block_id",
        "source_key",
        "repeat_keys",
        "operation",
        "conversation",
        "path",
        "old_path",
        "new_path",
    )
)
# A store drops these if all of them is private, but refuses them empty, so they travel as an empty tag.
_DROPPED_IF_PRIVATE = ("text", "category", "terms")
# A query is never refused. Search reads only its start and its end, and far less of each than this.
_QUERIES, _QUERY_END = ("query", "prompt", "subject"), 4000
_SURROGATE = re.compile("[\ud800-\udfff]")
_VERBATIM_PATH = "/purge"  # the server can erase a secret only if it is told the secret


class Request(NamedTuple):
    path: str
    query: dict[str, Any]
    body: bytes | None
    redactions: tuple[str, ...]


def encode(method: Callable[..., Any], route: Route, arguments: dict[str, Any]) -> Request:
    values = {
        name: _adapter(method, name).dump_python(value, warnings=False) for name, value in arguments.items()
    }
    path = route.path.format_map(
        {name: _segment(values.pop(name)) for name in arguments if f"{{{name}}}" in route.path}
    )
    if route.method in ("GET", "DELETE"):
        return Request(path, {name: value for name, value in values.items() if value is not None}, None, ())
    found: list[str] = []
    for name in _QUERIES:
        if isinstance(query := values.get(name), str) and len(query) > 2 * _QUERY_END:
            values[name] = _ends(_redacted(query, found))  # in this order, lest a secret be cut in two
    body = _body(values)  # refuses what is too large before the time is spent to redact it
    if route.path != _VERBATIM_PATH:
        body = _body(_redacted(values, found))
    return Request(path, {}, body, tuple(dict.fromkeys(found)))


def decode(method: Callable[..., Any], content: bytes) -> Any:
    return _adapter(method, "return").validate_json(content)


@cache
def _adapter(method: Callable[..., Any], name: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(method)[name])


def _segment(id: str) -> str:
    """Quoting would not be enough: a server reads `%2F` as a slash, and a client resolves `..`."""
    if not id.replace("-", "").replace("_", "").isalnum():
        raise NotFoundError(f"No memory has the id {id[:64]!r} in this project.")
    return quote(id)


def _ends(query: str) -> str:
    query = query.strip()
    return query if len(query) <= 2 * _QUERY_END else f"{query[:_QUERY_END]}\n{query[-_QUERY_END:]}"


def _body(values: dict[str, Any]) -> bytes:
    try:
        text = json.dumps(values, ensure_ascii=False, separators=(",", ":"), default=_moment)
    except TypeError as error:
        raise InputError(f"A value cannot be sent to the server: {error}") from error
    body = _SURROGATE.sub("\ufffd", text).encode()
    if len(body) > BODY_LIMIT:
        raise InputError(
            f"A request to the server may have at most {BODY_LIMIT >> 20} MiB. Send it in parts."
        )
    return body


def _moment(value: object) -> str:
    """A naive time is local, and the server may be elsewhere."""
    if not isinstance(value, datetime):
        raise TypeError(f"{type(value).__name__} is not JSON.")
    return (value if value.tzinfo else local(value)).isoformat()


def _redacted(value: Any, found: list[str], name: str = "") -> Any:
    if name in _NAMES:
        return value
    if name == "metadata" or isinstance(value, str):
        value, sorts = redact_value(value)
        found += sorts
        is_emptied = sorts and name in _DROPPED_IF_PRIVATE and not value.strip()
        return "<private></private>" if is_emptied else value
    if isinstance(value, dict):
        return {key: _redacted(inner, found, key) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(inner, found, name) for inner in value]
    return value
