"""memory-lake-sdk's `memory_backend` module, for programs that import from it."""

from memlake.files.backend import BaseMemoryBackend, FileSystemMemoryBackend

__all__ = ["BaseMemoryBackend", "FileSystemMemoryBackend"]
