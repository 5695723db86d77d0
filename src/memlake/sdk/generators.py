"""Generators: the extension point that turns an agent's exchanges into memory."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

from memlake.capture.candidates import Gates
from memlake.capture.requests import REQUEST, MemoryRequest, labels
from memlake.errors import InputError, MemlakeError
from memlake.sdk.background import Workers
from memlake.service.capture import check_options
from memlake.service.local import LocalService

if TYPE_CHECKING:
    from memlake.memory import Memory

__all__ = [
    "Generator",
    "LettaGenerator",
    "Mem0Generator",
    "MemoryGenerator",
    "MemoryRequest",
    "NoOpGenerator",
]

_MEM0_SECONDS = 300  # mem0's own limit on a call, which its `add` has no way to change


@runtime_checkable
class Generator(Protocol):
    """Makes memories of exchanges."""

    def generate_async(self, request: MemoryRequest) -> None:
        """Accept the request and return; it is handled in the background."""

    def generate_sync(self, request: MemoryRequest) -> None:
        """Handle the request now, and raise if that fails."""

    def shutdown(self, timeout: float | None = 30.0) -> int:
        """Refuse new requests, wait for the accepted ones, and return how many are left."""


class NoOpGenerator:
    """Remembers nothing. It is the default wherever a generator is accepted."""

    def generate_async(self, request: MemoryRequest) -> None:
        pass

    def generate_sync(self, request: MemoryRequest) -> None:
        pass

    def shutdown(self, timeout: float | None = 30.0) -> int:
        return 0


class _QueuedGenerator(ABC):
    """Requests go into the store's queue, and threads work them off, those of an earlier run included."""

    def __init__(self, memory: Memory, kind: str, *, enabled: bool, max_concurrency: int) -> None:
        if type(max_concurrency) is not int or max_concurrency < 1:
            raise InputError(f"max_concurrency must be a whole number, 1 or more, not {max_concurrency!r}.")
        self._memory = memory
        self._caller = replace(memory.caller, door="generator", deliberate=False)
        self._enabled = enabled
        self._closed = False
        self._workers = Workers(
            self._step, lambda: memory.service.capture.backlog(self._caller, kind), max_concurrency
        )
        if enabled:
            self._workers.wake()

    def generate_async(self, request: MemoryRequest) -> None:
        """Return as soon as the request is safely in the store. Only a bad request or store raises."""
        if self._enabled:
            self._put(self._owner(request), request, wait=False)
            self._workers.wake()

    def generate_sync(self, request: MemoryRequest) -> None:
        """Handle the request now. If that fails it raises, and the request stays queued."""
        if self._enabled:
            try:
                self._put(self._owner(request), request, wait=True)
            finally:
                self._workers.wake()  # for a retry, if one was set

    def shutdown(self, timeout: float | None = 30.0) -> int:
        """Refuse new requests, work for up to `timeout` seconds, and return how many stay queued."""
        self._closed = True
        return self._workers.drain(timeout) if self._enabled else 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()

    def _owner(self, request: MemoryRequest) -> str:
        if self._closed:
            raise MemlakeError("This generator has been shut down. Make a new one.")
        if not isinstance(request, MemoryRequest):
            raise InputError(f"A generator takes a MemoryRequest, not {type(request).__name__}.")
        if request.user_id is None:
            return self._caller.user
        return self._memory.scoped(user=str(request.user_id)).caller.user

    @abstractmethod
    def _put(self, user: str, request: MemoryRequest, *, wait: bool) -> None:
        """Queue a request, and with `wait` also handle it."""

    @abstractmethod
    def _step(self) -> bool:
        """Handle one batch. False if none is due."""


class MemoryGenerator(_QueuedGenerator):
    """Stores a summary of each exchange as an event, with the facts found in it, under the request's user.

    `timeout` is the seconds that a language model may take before the rules stand in for it.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        enabled: bool = True,
        summary_max_tokens: int = 256,
        max_concurrency: int = 5,
        timeout: float = 30.0,
    ) -> None:
        check_options(summary_max_tokens=summary_max_tokens, timeout=timeout)
        self._summary_max_tokens = summary_max_tokens
        self._timeout = timeout
        super().__init__(memory, REQUEST, enabled=enabled, max_concurrency=max_concurrency)

    def _put(self, user: str, request: MemoryRequest, *, wait: bool) -> None:
        service = self._memory.service
        if isinstance(service, LocalService):
            generate = partial(service.capture.generate_for, self._caller, user)
        else:  # the server refuses any user but the token's
            generate = partial(service.capture.generate, replace(self._caller, user=user))
        generate(
            request,
            wait=wait,
            gates=Gates.of(self._memory.config),
            summary_max_tokens=self._summary_max_tokens,
            timeout=self._timeout,
        )

    def _step(self) -> bool:
        return self._memory.service.capture.generate_next(self._caller, timeout=self._timeout)


class _Forwarder(_QueuedGenerator):
    def __init__(
        self,
        memory: Memory,
        kind: str,
        send: Callable[[MemoryRequest], object],
        *,
        enabled: bool,
        max_concurrency: int,
        timeout: float,
    ) -> None:
        check_options(timeout=timeout)
        self._outbox = memory.service.capture.outbox(memory.caller, kind, send, timeout)
        super().__init__(memory, kind, enabled=enabled, max_concurrency=max_concurrency)

    def _put(self, user: str, request: MemoryRequest, *, wait: bool) -> None:
        self._outbox.put(user, request, wait=wait)

    def _step(self) -> bool:
        return self._outbox.send_next()


class Mem0Generator(_Forwarder):
    """Forwards each exchange to mem0. `client` is a `mem0.Memory` or a `mem0.MemoryClient`.

    `memory` only holds the queue. With `infer=False`, mem0 stores the messages without asking its LLM.
    One at a time by default, because mem0's embedded vector store is not made for threads.
    """

    def __init__(
        self,
        memory: Memory,
        client: Any,
        *,
        infer: bool = True,
        enabled: bool = True,
        max_concurrency: int = 1,
    ) -> None:
        def send(request: MemoryRequest) -> None:
            if messages := [{"role": role, "content": text} for role, text in _sides(request)]:
                client.add(messages, user_id=request.user_id, metadata=labels(request), infer=infer)

        super().__init__(
            memory, "mem0", send, enabled=enabled, max_concurrency=max_concurrency, timeout=_MEM0_SECONDS
        )


class LettaGenerator(_Forwarder):
    """Forwards each exchange to a Letta agent's archival memory. `client` is a `letta_client.Letta`.

    `memory` only holds the queue. The passage is tagged with its user, block id and agent type.
    """

    def __init__(
        self,
        memory: Memory,
        client: Any,
        agent_id: str,
        *,
        enabled: bool = True,
        max_concurrency: int = 5,
        timeout: float = 30.0,
    ) -> None:
        def send(request: MemoryRequest) -> None:
            named = {"user": request.user_id, "block": request.block_id, "agent_type": request.agent_type}
            tags = [f"{name}:{value}" for name, value in named.items() if value != ""]
            if text := "\n".join(f"{role}: {text}" for role, text in _sides(request)):
                # The queue retries; the client's own retries would outlast the job's lease.
                once = client.with_options(timeout=timeout, max_retries=0)
                once.agents.passages.create(agent_id, text=text, tags=tags)

        super().__init__(
            memory,
            f"letta:{agent_id}",
            send,
            enabled=enabled,
            max_concurrency=max_concurrency,
            timeout=timeout,
        )


def _sides(request: MemoryRequest) -> list[tuple[str, str]]:
    sides = (("user", request.user_input), ("assistant", request.outcome))
    return [(role, text) for role, text in sides if text.strip()]
