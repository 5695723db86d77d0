"""What goes into any model and what comes out: well-formed text, and finite rows of length 1."""

import numpy as np

from memlake.embedding.protocol import Vectors
from memlake.errors import ModelError

# No model here reads more: 512 tokens of at most 16 characters. Cutting first bounds the tokenizer's work.
MAX_CHARACTERS = 8192


def well_formed(text: str) -> str:
    """The text as a tokenizer can take it: trimmed, bounded and without lone surrogates."""
    return text.strip()[:MAX_CHARACTERS].encode(errors="replace").decode()


def unit_rows(vectors: Vectors, model: str) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ModelError(f"The embedding model {model} gave a zero or infinite vector. Try another model.")
    rows: Vectors = (vectors / lengths).astype(np.float32, copy=False)
    return rows
