"""Text to vectors: the Embedder protocol and its providers."""
