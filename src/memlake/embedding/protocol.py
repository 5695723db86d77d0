"""What the rest of memlake asks of an embedding model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class Embedder(Protocol):
    """Turns texts into vectors whose dot product says how alike the texts are in meaning."""

    @property
    def name(self) -> str:
        """Stored with each vector, so that those of two models never mix. Known without loading."""

    def prepare(self) -> None:
        """Download and build what the model needs, unless that is done. Raises `ModelError`."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """One row of length 1 for each text. Loads on first use, is thread-safe, raises `ModelError`."""
