"""memory-lake-sdk's `memory_tool` module, for programs that import from it."""

from memlake.sdk.tool import MemoryBackendTool

__all__ = ["MemoryBackendTool"]
