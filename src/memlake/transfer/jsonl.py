"""Entries to lines of JSON and back."""

from __future__ import annotations

import json
import re
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from memlake.errors import InputError
from memlake.records import Record
from memlake.transfer.entries import FORMAT, Entry

MARK = "memlake"
_PARTS = ("history", "operation", "tombstone", "home")
# JSON lets these stand, but terminals obey some and editors break lines at others.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def to_line(entry: Entry) -> str:
    """A record's fields stand at the top level, where `jq .text` finds them. Defaults are left out."""
    parts = _entry_adapter().dump_python(entry, mode="json", exclude_defaults=True)
    line = {MARK: FORMAT, **parts.pop("record", {}), **parts}
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def from_object(line: dict[str, Any]) -> Entry:
    version = line.get(MARK)
    if type(version) is not int or version < 1:
        raise InputError("not a line of a memlake export")
    if version > FORMAT:
        raise InputError(f"written by a newer memlake (export format {version}). Upgrade memlake")
    parts = {name: line[name] for name in _PARTS if name in line}
    if "operation" not in parts and "tombstone" not in parts:
        parts["record"] = line
    try:
        return _entry_adapter().validate_python(parts)
    except ValidationError as error:
        raise InputError(_first_cause(error)) from None


def plain_fields(record: Record, names: tuple[str, ...]) -> dict[str, Any]:
    """Some of a record's fields, as JSON."""
    return {name: _field_adapter(name).dump_python(getattr(record, name), mode="json") for name in names}


def typed_fields(values: dict[str, Any]) -> dict[str, Any]:
    """The reverse of `plain_fields`."""
    try:
        return {name: _field_adapter(name).validate_python(value) for name, value in values.items()}
    except ValidationError as error:
        raise InputError(f"history{_first_cause(error)}") from None


def _first_cause(error: ValidationError) -> str:
    first = error.errors()[0]
    field = ".".join(str(step) for step in first["loc"] if step != "record")
    return f"{field}: {first['msg'][:1].lower()}{first['msg'][1:]}"


@cache
def _entry_adapter() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)


@cache
def _field_adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(Record)[name])
