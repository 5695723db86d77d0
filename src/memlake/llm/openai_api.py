"""An OpenAI-compatible chat endpoint, such as Ollama's or llama.cpp's."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from memlake.errors import LLMError
from memlake.llm.base import MAX_OUTPUT_TOKENS, Answer, excerpt, parse_json, token_count

_NAME = "The extraction endpoint"


@dataclass(frozen=True)
class OpenAICompatibleAPI:
    model: str
    endpoint: str  # the base, such as http://localhost:11434/v1
    key_env: str | None = None  # no default, so that no key goes to a server it was not meant for

    def check(self) -> None:
        self._headers()

    def ask(self, instructions: str, prompt: str, schema: dict[str, Any], *, timeout: float) -> Answer:
        body = {
            "model": self.model,
            "max_tokens": MAX_OUTPUT_TOKENS,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        return _read(parse_json(self._send(body, timeout), _NAME))

    def _send(self, body: dict[str, Any], timeout: float) -> str:
        import httpx2

        url = self.endpoint.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        try:
            reply = httpx2.post(url, json=body, headers=self._headers(), timeout=timeout)
        except httpx2.TimeoutException as error:
            raise LLMError(f"{_NAME} did not answer within {timeout:g} s.") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise LLMError(f"{_NAME} cannot be reached: {excerpt(error)}") from error
        if not reply.is_success:
            raise LLMError(f"{_NAME} answered {reply.status_code}: {excerpt(reply.text)}")
        return reply.text

    def _headers(self) -> dict[str, str]:
        if self.key_env is None:
            return {}
        key = os.environ.get(self.key_env, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise LLMError(f"{self.key_env} should hold the extraction endpoint's key, but does not.")
        return {"Authorization": f"Bearer {key}"}


def _read(completion: Any) -> Answer:
    try:
        choice = completion["choices"][0]
        text, ending = choice["message"]["content"], choice.get("finish_reason")
    except (LookupError, TypeError) as error:
        raise LLMError(f"{_NAME} did not answer with a chat completion: {excerpt(completion)}") from error
    if ending in ("length", "content_filter") or not isinstance(text, str):
        raise LLMError(f"{_NAME} stopped before its answer was whole: {excerpt(ending)}")
    if text.lstrip().startswith("<think>"):  # local reasoning models put their thoughts first
        text = text.partition("</think>")[2]
    usage = completion.get("usage")
    return Answer(
        parse_json(text, _NAME), token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens")
    )
