"""Get vectors from a server that speaks OpenAI's embeddings API, such as Ollama, vLLM or a hosted one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memlake.embedding.protocol import Vectors
from memlake.errors import ModelError

if TYPE_CHECKING:
    import httpx2

# Hosted services cap a request's inputs, some as low as 32.
_BATCH = 32
# A search waits for its query, and can do with keywords. Stored text may wait for a server to load its model.
_CONNECT_SECONDS, _QUERY_SECONDS, _TEXT_SECONDS = 3, 10, 60
_ADVICE = {
    401: "Check the API key",
    403: "Check the API key",
    404: "Check the model's name, and that the endpoint ends as the server expects (usually /v1)",
    429: "Try again later",
}


class EndpointEmbedder:
    def __init__(self, model: str, endpoint: str, api_key: str | None) -> None:
        address, mark, parameters = endpoint.partition("?")
        address = address.rstrip("/").removesuffix("/embeddings")
        self._model = model
        self._url = f"{address}/embeddings{mark}{parameters}"
        self._api_key = api_key
        # Without the password and the parameters, which may be secret: this is stored and shown.
        self._place = address.rpartition("@")[2].rpartition("://")[2]

    @property
    def name(self) -> str:
        # Two servers may mean different models by one name.
        return f"{self._model}@{self._place}"

    def prepare(self) -> None:
        self.embed(["memlake"])

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        import numpy as np

        from memlake.embedding.rows import unit_rows, well_formed

        inputs = [well_formed(text) or "." for text in texts] or ["."]  # The API refuses empty input.
        seconds = _QUERY_SECONDS if query else _TEXT_SECONDS
        try:
            rows = [
                row
                for start in range(0, len(inputs), _BATCH)
                for row in self._request(inputs[start : start + _BATCH], seconds)
            ]
            vectors = np.array(rows, dtype=np.float32).reshape(len(inputs), len(rows[0]))
        except (ValueError, TypeError, KeyError) as error:
            raise self._error("did not answer with one vector for each text", "Check its address") from error
        return unit_rows(vectors[: len(texts)], self.name)

    def _request(self, texts: list[str], seconds: float) -> list[list[float]]:
        import httpx2

        try:
            response = self._client.post(
                self._url,
                json={"model": self._model, "input": texts, "encoding_format": "float"},
                timeout=httpx2.Timeout(seconds, connect=_CONNECT_SECONDS),
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            # Only the kind of error is shown, since its text may quote the key.
            problem = f"cannot be reached ({type(error).__name__})"
            raise self._error(problem, "Check its address and that it is running") from error
        if not response.is_success:
            advice = _ADVICE.get(response.status_code, "See the server's log")
            raise self._error(f"answered with HTTP {response.status_code}", advice)
        by_index = {item["index"]: item["embedding"] for item in response.json()["data"]}
        return [by_index[index] for index in range(len(texts))]

    @cached_property
    def _client(self) -> httpx2.Client:
        import httpx2

        return httpx2.Client(headers={"Authorization": f"Bearer {self._api_key}"} if self._api_key else {})

    def _error(self, problem: str, advice: str) -> ModelError:
        return ModelError(f"The embedding endpoint {self._place} {problem}. {advice}.")
