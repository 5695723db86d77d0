"""memory-lake-sdk's `client` module, for programs that import from it."""

from memlake.sdk.client import DEFAULT_CONTEXT_MANAGEMENT, MEMORY_SYSTEM_PROMPT, MemoryLakeClient

__all__ = ["DEFAULT_CONTEXT_MANAGEMENT", "MEMORY_SYSTEM_PROMPT", "MemoryLakeClient"]
