"""Turn text into vectors: with the built-in model, another ONNX model, or an endpoint."""

from pathlib import Path

from memlake.embedding.endpoint import EndpointEmbedder
from memlake.embedding.local import LocalEmbedder
from memlake.embedding.protocol import Embedder, Vectors
from memlake.embedding.sources import DEFAULT_MODEL, find_source

__all__ = ["DEFAULT_MODEL", "Embedder", "Vectors", "open_embedder"]


def open_embedder(
    *, model: str, endpoint: str | None, api_key: str | None, cache: Path, download: bool
) -> Embedder:
    """The embedder that the config names. Nothing is loaded until it is used.

    Without `download`, a model that is not in `cache` yet is a `ModelError` at once.
    """
    if endpoint:
        return EndpointEmbedder(model, endpoint, api_key)
    return LocalEmbedder(find_source(model, cache), download=download)
