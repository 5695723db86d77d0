"""Multiply 8-bit vectors at the speed of memory. numpy lacks the kernel, and takes four times as long."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memlake.embedding.graph import ELEMENT_TYPES, Graph
from memlake.embedding.runtime import open_session


def integer_products(row: NDArray[np.uint8], columns: NDArray[np.int8]) -> NDArray[np.float32]:
    """`row @ columns`. Keep the row below 128: some processors add pairs of products in 16 bits."""
    products: NDArray[np.float32] = _session().run(None, {"row": row[None], "columns": columns})[0][0]
    return products


@cache
def _session() -> Any:
    graph = Graph()
    row, columns = (
        graph.input("row", "uint8", [1, "width"]),
        graph.input("columns", "int8", ["width", "count"]),
    )
    products = graph.node("Cast", graph.node("MatMulInteger", row, columns), to=ELEMENT_TYPES["float32"])
    return open_session(graph.to_bytes(products, [1, "count"]))
