"""Where memory-tool-conformance keeps its reference implementation."""

from memlake.files.raw import FilesystemMemory

__all__ = ["FilesystemMemory"]
