"""The optional language model: a protocol and its providers."""
