"""The memory tool's errors.

MemorySDKError
├── MemoryBackendError
│   ├── MemoryPathError             also a ValueError
│   └── MemoryFileOperationError
│       ├── MissingPathError        also a FileNotFoundError
│       ├── PathTakenError          also a FileExistsError
│       ├── EditError               also a ValueError
│       └── DiskError               also an OSError
├── MemoryAPIError
│   ├── MemoryAuthenticationError
│   ├── MemoryRateLimitError
│   ├── MemoryTimeoutError
│   └── ContextFullError            also a MemoryContextError
├── MemoryValidationError           also a ValueError
├── MemoryConfigurationError        also a ValueError
├── MemoryContextError
└── MemoryToolError

Programs written for memory-lake-sdk catch this tree, and those written for memory-tool-conformance catch
the built-in classes, so a backend's errors are both.
"""

from __future__ import annotations

from typing import Any

from memlake.errors import MemlakeError


class MemorySDKError(MemlakeError):
    """The base of the memory tool's errors."""


class MemoryBackendError(MemorySDKError):
    """A backend could not do what was asked."""


class MemoryPathError(MemoryBackendError, ValueError):
    """A path is malformed, leads out of /memories, or may not be used in this way."""


class MemoryFileOperationError(MemoryBackendError):
    """The path is acceptable, but the operation on it failed."""


class MissingPathError(MemoryFileOperationError, FileNotFoundError):
    """There is no file at this path."""


class PathTakenError(MemoryFileOperationError, FileExistsError):
    """Something else is already at this path."""


class EditError(MemoryFileOperationError, ValueError):
    """The text, range or line number does not fit the file."""


class DiskError(MemoryFileOperationError, OSError):
    """The operating system refused."""


class MemoryValidationError(MemorySDKError, ValueError):
    """An argument is missing or has the wrong type."""


class MemoryConfigurationError(MemorySDKError, ValueError):
    """The client lacks a key, or its options contradict each other."""


class MemoryContextError(MemorySDKError):
    """The conversation no longer fits the model's context."""


class MemoryToolError(MemorySDKError):
    """The model kept calling the tool until the cap was reached."""


class MemoryAPIError(MemorySDKError):
    """A request to the Messages API failed. `response` is the decoded body, if there was one."""

    def __init__(
        self, message: str, status_code: int | None = None, response: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.response = response


class MemoryAuthenticationError(MemoryAPIError):
    """The API refused the key."""

    def __init__(
        self,
        message: str = "The API refused the key.",
        status_code: int | None = 401,
        response: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message, status_code, response)


class MemoryRateLimitError(MemoryAPIError):
    """The API's rate limit was still in force after the retries."""

    def __init__(
        self,
        message: str = "The API's rate limit was reached.",
        status_code: int | None = 429,
        response: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message, status_code, response)


class MemoryTimeoutError(MemoryAPIError):
    """The API did not answer in time."""


class ContextFullError(MemoryAPIError, MemoryContextError):
    """The API refused a request as too long."""
