"""Long-term memory for Claude.

Names load on first use, so that a hook or a standard-library-only install imports just what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlake.conformance import run_conformance
    from memlake.errors import (
        AccessError,
        ConfigError,
        InputError,
        LLMError,
        MemlakeError,
        MemlakeWarning,
        ModelError,
        NotFoundError,
        StoreBusyError,
        StoreError,
        StoreFormatError,
        UntrustedConfigError,
    )
    from memlake.files.backend import BaseMemoryBackend, FileSystemMemoryBackend
    from memlake.files.errors import (
        MemoryAPIError,
        MemoryAuthenticationError,
        MemoryBackendError,
        MemoryConfigurationError,
        MemoryContextError,
        MemoryFileOperationError,
        MemoryPathError,
        MemoryRateLimitError,
        MemorySDKError,
        MemoryTimeoutError,
        MemoryToolError,
        MemoryValidationError,
    )
    from memlake.files.raw import FilesystemMemory
    from memlake.memory import Memory
    from memlake.recall.why import Explanation
    from memlake.records import (
        Change,
        Hit,
        Kind,
        Link,
        LinkType,
        Operation,
        Outcome,
        Record,
        Scope,
        Status,
        Turn,
        Undone,
        Written,
    )
    from memlake.sdk.client import AsyncMemoryLakeClient, MemoryLakeClient
    from memlake.sdk.generators import (
        Generator,
        LettaGenerator,
        Mem0Generator,
        MemoryGenerator,
        MemoryRequest,
        NoOpGenerator,
    )
    from memlake.sdk.store import StoreMemoryBackend
    from memlake.sdk.tool import AsyncMemoryBackendTool, MemoryBackendTool

__version__ = "0.1.0"

__all__ = [
    "AccessError",
    "AsyncMemoryBackendTool",
    "AsyncMemoryLakeClient",
    "BaseMemoryBackend",
    "Change",
    "ConfigError",
    "Explanation",
    "FileSystemMemoryBackend",
    "FilesystemMemory",
    "Generator",
    "Hit",
    "InputError",
    "Kind",
    "LLMError",
    "LettaGenerator",
    "Link",
    "LinkType",
    "Mem0Generator",
    "MemlakeError",
    "MemlakeWarning",
    "Memory",
    "MemoryAPIError",
    "MemoryAuthenticationError",
    "MemoryBackendError",
    "MemoryBackendTool",
    "MemoryConfigurationError",
    "MemoryContextError",
    "MemoryFileOperationError",
    "MemoryGenerator",
    "MemoryLakeClient",
    "MemoryPathError",
    "MemoryRateLimitError",
    "MemoryRequest",
    "MemorySDKError",
    "MemoryTimeoutError",
    "MemoryToolError",
    "MemoryValidationError",
    "ModelError",
    "NoOpGenerator",
    "NotFoundError",
    "Operation",
    "Outcome",
    "Record",
    "Scope",
    "Status",
    "StoreBusyError",
    "StoreError",
    "StoreFormatError",
    "StoreMemoryBackend",
    "Turn",
    "Undone",
    "UntrustedConfigError",
    "Written",
    "run_conformance",
]

_HOMES = {
    "memory": ("Memory",),
    "records": (
        "Change",
        "Hit",
        "Kind",
        "Link",
        "LinkType",
        "Operation",
        "Outcome",
        "Record",
        "Scope",
        "Status",
        "Turn",
        "Undone",
        "Written",
    ),
    "errors": (
        "AccessError",
        "ConfigError",
        "InputError",
        "LLMError",
        "MemlakeError",
        "MemlakeWarning",
        "ModelError",
        "NotFoundError",
        "StoreBusyError",
        "StoreError",
        "StoreFormatError",
        "UntrustedConfigError",
    ),
    "files.errors": (
        "MemorySDKError",
        "MemoryBackendError",
        "MemoryPathError",
        "MemoryFileOperationError",
        "MemoryAPIError",
        "MemoryAuthenticationError",
        "MemoryRateLimitError",
        "MemoryTimeoutError",
        "MemoryValidationError",
        "MemoryConfigurationError",
        "MemoryContextError",
        "MemoryToolError",
    ),
    "files.backend": ("BaseMemoryBackend", "FileSystemMemoryBackend"),
    "files.raw": ("FilesystemMemory",),
    "sdk.store": ("StoreMemoryBackend",),
    "sdk.tool": ("MemoryBackendTool", "AsyncMemoryBackendTool"),
    "sdk.client": ("MemoryLakeClient", "AsyncMemoryLakeClient"),
    "sdk.generators": (
        "Generator",
        "MemoryRequest",
        "NoOpGenerator",
        "MemoryGenerator",
        "Mem0Generator",
        "LettaGenerator",
    ),
    "recall.why": ("Explanation",),
    "conformance": ("run_conformance",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"memlake.{module}"), name))
        raise AttributeError(f"module 'memlake' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
