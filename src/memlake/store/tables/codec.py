"""Python values to column values and back."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from memlake.records import Kind, Link, LinkType, Scope, Status, local

T = TypeVar("T")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_BATCH = 900  # parameters in one statement, below every backend's limit


def to_micros(moment: datetime) -> int:
    """A naive time is taken as local."""
    return ((moment if moment.tzinfo else local(moment)) - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + _MICROSECOND * micros


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def marks(values: Sequence[Any]) -> str:
    """The parameter list of `IN (...)` or `VALUES (...)`."""
    return ",".join("?" * len(values)) or "NULL"


def batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Pieces that each fit in one statement."""
    return (values[start : start + _BATCH] for start in range(0, len(values), _BATCH))


def encode(value: Any) -> Any:
    """The column value of a record's field."""
    if isinstance(value, datetime):
        return to_micros(value)
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, tuple | dict):
        return to_json(value)
    return str(value) if isinstance(value, str) else value


def _texts(text: str) -> tuple[str, ...]:
    return () if text == "[]" else tuple(json.loads(text))


def _links(text: str) -> tuple[Link, ...]:
    return () if text == "[]" else tuple(Link(LinkType(name), target) for name, target in json.loads(text))


DECODERS: dict[str, Callable[[Any], Any]] = {
    "kind": Kind,
    "status": Status,
    "scope": Scope,
    "pinned": bool,
    "terms": _texts,
    "repeat_keys": _texts,
    "metadata": lambda text: {} if text == "{}" else json.loads(text),
    "links": _links,
    **dict.fromkeys(("at", "until", "confirmed", "used", "created", "updated"), from_micros),
}


def decode(fields: dict[str, Any]) -> dict[str, Any]:
    """Turn column values into a record's field values, in place."""
    for name, decoder in DECODERS.items():
        if (value := fields.get(name)) is not None:
            fields[name] = decoder(value)
    return fields
