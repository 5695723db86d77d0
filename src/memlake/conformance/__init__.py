"""The memory-tool conformance suite."""
