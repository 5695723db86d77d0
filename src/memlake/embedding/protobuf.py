"""Just enough of the Protocol Buffers wire format to write an ONNX graph and to read a vocabulary.

The `onnx` package would do the first job, but it is larger than the runtime that runs the graph.
"""

import struct
from collections.abc import Iterator

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def field(number: int, value: int | float | str | bytes) -> bytes:
    """One field. A message is its fields joined, and nests in another as bytes."""
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | _FIXED32) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _BYTES) + _varint(len(data)) + data


def fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Each field's number and content, still encoded."""
    start = 0
    while start < len(message):
        tag, start = _read_varint(message, start)
        if tag & 7 == _BYTES:
            size, start = _read_varint(message, start)
        elif tag & 7 == _VARINT:
            size = _read_varint(message, start)[1] - start
        else:
            size = {_FIXED32: 4, _FIXED64: 8}[tag & 7]
        yield tag >> 3, message[start : start + size]
        start += size


def _varint(value: int) -> bytes:
    data = bytearray()
    while value > 0x7F:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    data.append(value)
    return bytes(data)


def _read_varint(data: bytes, start: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[start]
        start += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, start
