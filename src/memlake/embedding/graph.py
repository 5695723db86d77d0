"""Write an ONNX graph, with its weights in a file beside it that the runtime can map."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from memlake.embedding.protobuf import field

# The numbers below are the field and enum numbers of onnx.proto.
ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION = 8
_RUNTIME_DOMAIN = "com.microsoft"
_OPSETS = {"": 18, _RUNTIME_DOMAIN: 1}
_PAGE = 4096


class Graph:
    """A graph under construction. Its values are known by the names that its methods return."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._inputs: list[bytes] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def input(self, name: str, element: str, shape: Sequence[int | str]) -> str:
        self._inputs.append(_value_info(name, element, shape))
        return name

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = value
        return name

    def node(self, operator: str, *inputs: str, **attributes: int | float) -> str:
        """Apply one of ONNX's own operators."""
        return self._add("", operator, inputs, attributes)

    def fused(self, operator: str, *inputs: str, **attributes: int | float) -> str:
        """Apply one of the operators that ONNX Runtime adds."""
        return self._add(_RUNTIME_DOMAIN, operator, inputs, attributes)

    def save(self, path: Path, output: str, shape: Sequence[int | str]) -> None:
        """Write the graph with the given float32 output, and its constants to a second file."""
        path.write_bytes(self.to_bytes(output, shape, self._save_constants(path.with_suffix(".weights"))))

    def to_bytes(self, output: str, shape: Sequence[int | str], constants: Sequence[bytes] = ()) -> bytes:
        """A graph without constants needs no file."""
        graph = [field(1, node) for node in self._nodes]
        graph.append(field(2, "memlake"))
        graph += [field(5, tensor) for tensor in constants]
        graph += [field(11, value) for value in self._inputs]
        graph.append(field(12, _value_info(output, "float32", shape)))
        opsets = [field(8, field(1, domain) + field(2, version)) for domain, version in _OPSETS.items()]
        return field(1, _IR_VERSION) + field(7, b"".join(graph)) + b"".join(opsets)

    def _add(self, domain: str, operator: str, inputs: Sequence[str], attributes: dict[str, float]) -> str:
        output = f"{operator}{len(self._nodes)}"
        parts = [field(1, name) for name in inputs]
        parts += [field(2, output), field(4, operator), field(7, domain)]
        parts += [field(5, _attribute(name, value)) for name, value in attributes.items()]
        self._nodes.append(b"".join(parts))
        return output

    def _save_constants(self, path: Path) -> list[bytes]:
        tensors = []
        with path.open("wb") as file:
            for name, value in self._constants.items():
                tensor = b"".join(field(1, size) for size in value.shape)
                tensor += field(2, ELEMENT_TYPES[value.dtype.name]) + field(8, name)
                if value.nbytes < _PAGE:
                    tensors.append(tensor + field(9, value.tobytes()))
                    continue
                file.write(bytes(-file.tell() % _PAGE))
                tensors.append(
                    tensor + _external(location=path.name, offset=file.tell(), length=value.nbytes)
                )
                file.write(value.tobytes())
        return tensors


def _external(**place: str | int) -> bytes:
    entries = [field(13, field(1, key) + field(2, str(value))) for key, value in place.items()]
    return b"".join(entries) + field(14, 1)


def _attribute(name: str, value: int | float) -> bytes:
    number, kind = (3, 2) if isinstance(value, int) else (2, 1)
    return field(1, name) + field(number, value) + field(20, kind)


def _value_info(name: str, element: str, shape: Sequence[int | str]) -> bytes:
    dimensions = b"".join(field(1, field(1 if isinstance(size, int) else 2, size)) for size in shape)
    tensor = field(1, ELEMENT_TYPES[element]) + field(2, dimensions)
    return field(1, name) + field(2, field(1, tensor))
