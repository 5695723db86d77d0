"""memory-tool-conformance's `reference` package, for programs that import from it."""
