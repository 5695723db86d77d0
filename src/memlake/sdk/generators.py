"""Generators: the extension point that turns an agent's exchanges into memory."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from memlake.capture.requests import MemoryRequest

__all__ = ["Generator", "MemoryRequest", "NoOpGenerator"]


@runtime_checkable
class Generator(Protocol):
    """Makes memories of exchanges."""

    def generate_async(self, request: MemoryRequest) -> None:
        """Accept the request and return; it is handled in the background."""

    def generate_sync(self, request: MemoryRequest) -> None:
        """Handle the request now, and raise if that fails."""

    def shutdown(self, timeout: float | None = None) -> int:
        """Refuse new requests, wait for the accepted ones, and return how many are left."""


class NoOpGenerator:
    """Remembers nothing. It is the default wherever a generator is accepted."""

    def generate_async(self, request: MemoryRequest) -> None:
        pass

    def generate_sync(self, request: MemoryRequest) -> None:
        pass

    def shutdown(self, timeout: float | None = None) -> int:
        return 0
