"""One prompt's round of requests: what it adds to the history, and how its failures are named."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import anthropic
import httpx2
from anthropic.types.beta import BetaMessage

from memlake.errors import MemlakeError, MemlakeWarning
from memlake.files.errors import (
    ContextFullError,
    MemoryAPIError,
    MemoryAuthenticationError,
    MemoryRateLimitError,
    MemoryTimeoutError,
)

Message = dict[str, Any]

_UNFINISHED = ("tool_use", "pause_turn", "compaction")  # the stop reasons after which the runner goes on
_MAX_DETAIL = 300  # a gateway may answer with a whole HTML page


@dataclass
class Exchange:
    """The messages of a prompt and its answer. They join the history together, or not at all."""

    prompt: str
    messages: list[Message]
    texts: list[str] = field(default_factory=list)
    stop_reason: str | None = None

    @classmethod
    def begin(cls, prompt: str, recalled: str) -> Exchange:
        content = [{"type": "text", "text": text} for text in (recalled, prompt)] if recalled else prompt
        return cls(prompt, [{"role": "user", "content": content}])

    @property
    def wants_tools(self) -> bool:
        return self.stop_reason == "tool_use"

    @property
    def is_finished(self) -> bool:
        return self.stop_reason not in _UNFINISHED

    def add_reply(self, reply: BetaMessage) -> None:
        """Keep every block as it came: the API checks thinking and compaction blocks on their return."""
        self.stop_reason = reply.stop_reason
        blocks = [
            block.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"parsed_output"})
            for block in reply.content
            if block.type != "text" or block.text.strip()  # the API refuses blank text
        ]
        if blocks:
            self.messages.append({"role": "assistant", "content": blocks})
        if text := "".join(block["text"] for block in blocks if block["type"] == "text"):
            self.texts.append(text)
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if self.wants_tools and not calls:
            self.stop_reason = "end_turn"
        elif self.is_finished and calls:
            self._decline(calls)

    def add_results(self, results: Any) -> None:
        self.messages.append(dict(results))

    def _decline(self, calls: list[str]) -> None:
        """Answer the calls of a reply that was cut short, or they would spoil every later request."""
        why = f"the reply stopped early ({self.stop_reason})"
        result = {"type": "tool_result", "content": f"Not run, because {why}.", "is_error": True}
        self.add_results({"role": "user", "content": [{**result, "tool_use_id": call} for call in calls]})
        advice = " Raise max_tokens." if self.stop_reason == "max_tokens" else ""
        warnings.warn(f"A memory command was not run, because {why}.{advice}", MemlakeWarning, stacklevel=4)


@contextmanager
def api_errors() -> Iterator[None]:
    """The outermost handler of a chat: whatever goes wrong is a `MemoryAPIError`, with its cause."""
    try:
        yield
    except (MemlakeError, MemlakeWarning):
        raise
    except anthropic.APIStatusError as error:
        raise _refusal(error) from error
    except (anthropic.APITimeoutError, httpx2.TimeoutException) as error:
        raise MemoryTimeoutError("The API did not answer in time. Try again, or raise `timeout`.") from error
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        raise MemoryAPIError(
            "The API could not be reached. Check the network and ANTHROPIC_BASE_URL."
        ) from error
    except Exception as error:
        raise MemoryAPIError(f"The chat failed: {type(error).__name__}: {_one_line(error)}") from error


def _refusal(error: anthropic.APIStatusError) -> MemoryAPIError:
    body = error.body if isinstance(error.body, dict) else None
    inner = body.get("error") if body else None
    described = inner if isinstance(inner, dict) else {}
    # An error in the middle of a stream comes with status 200, so its type counts too.
    status, kind = error.status_code, described.get("type")
    detail = _one_line(described.get("message", error.message))
    if status == 401 or kind == "authentication_error":
        return MemoryAuthenticationError(
            f"The API refused the key ({detail}). Check ANTHROPIC_API_KEY.", 401, body
        )
    if status == 429 or kind == "rate_limit_error":
        return MemoryRateLimitError(
            f"The API's rate limit was reached ({detail}). Try again later.", 429, body
        )
    if status in (408, 504) or kind == "timeout_error":
        return MemoryTimeoutError(f"The request timed out ({detail}). Try again.", status, body)
    if status == 413 or "prompt is too long" in detail:
        return ContextFullError(f"The conversation is too long ({detail}). Clear its history.", status, body)
    return MemoryAPIError(f"The API answered {status}: {detail}", status, body)


def _one_line(detail: object) -> str:
    return " ".join(str(detail).split())[:_MAX_DETAIL]
