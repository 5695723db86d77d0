"""memory-lake-sdk's `exceptions` module, for programs that import from it."""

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

__all__ = [
    "MemoryAPIError",
    "MemoryAuthenticationError",
    "MemoryBackendError",
    "MemoryConfigurationError",
    "MemoryContextError",
    "MemoryFileOperationError",
    "MemoryPathError",
    "MemoryRateLimitError",
    "MemorySDKError",
    "MemoryTimeoutError",
    "MemoryToolError",
    "MemoryValidationError",
]
