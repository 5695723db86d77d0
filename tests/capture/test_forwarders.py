"""Forwarding to the real mem0, run locally, and through the real Letta client to a scripted server."""

import json

import pytest

from memlake import LettaGenerator, Mem0Generator, MemoryRequest
from tests.support.chat_endpoint import ChatEndpoint, Raw

SECRET = "ghp_" + "a1B2" * 9
REQUEST = MemoryRequest(7, 42, "coder", f"I prefer tea. {SECRET}", "Noted.", {"ticket": "A-1"})


def embeddings(request):
    data = [
        {"object": "embedding", "index": n, "embedding": [0.6, 0.8]}
        for n, _ in enumerate(request.body["input"])
    ]
    return Raw(200, json.dumps({"object": "list", "model": "mock", "data": data}))


@pytest.fixture
def mem0(home, monkeypatch):
    """mem0 with its embedded vector store. Its embedder and LLM are a loopback server."""
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(home / "mem0"))
    package = pytest.importorskip("mem0")
    with ChatEndpoint(default=embeddings) as server:
        openai = {"provider": "openai", "config": {"api_key": "dummy", "openai_base_url": server.url}}
        vectors = {"path": str(home / "qdrant"), "embedding_model_dims": 2}
        client = package.Memory.from_config(
            {
                "llm": openai,
                "embedder": openai,
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": str(home / "history.db"),
            }
        )
        yield client
        client.vector_store.client.close()


def test_mem0_gets_each_exchange_once_without_secrets(bare_memory, mem0):
    generator = Mem0Generator(bare_memory, mem0, infer=False)
    generator.generate_async(REQUEST)
    generator.generate_sync(REQUEST)
    assert generator.shutdown() == 0

    stored = sorted(mem0.get_all(filters={"user_id": "42"})["results"], key=lambda each: each["memory"])
    assert [each["memory"][:13] for each in stored] == ["I prefer tea.", "Noted."]
    assert stored[0]["metadata"] == {"ticket": "A-1", "block_id": 7, "agent_type": "coder"}
    assert SECRET not in stored[0]["memory"]
    assert not bare_memory.scoped(user="42").list()


@pytest.fixture
def letta():
    package = pytest.importorskip("letta_client")
    with ChatEndpoint(default=Raw(200, "[]")) as server:
        yield server, package.Letta(base_url=server.url, api_key="dummy")


def test_letta_gets_a_passage_after_a_retry(bare_memory, letta, no_waiting):
    server, client = letta
    server.replies.append(Raw(503, "{}"))
    generator = LettaGenerator(bare_memory, client, "agent-1")
    generator.generate_async(REQUEST)
    assert generator.shutdown() == 0

    _, delivered = server.requests
    assert delivered.path == "/v1/agents/agent-1/archival-memory"
    assert delivered.body["tags"] == ["user:42", "block:7", "agent_type:coder"]
    assert delivered.body["text"].startswith("user: I prefer tea.") and SECRET not in delivered.body["text"]


def test_a_refused_request_raises_and_waits_for_the_next_run(bare_memory, letta, long_waiting):
    server, client = letta
    server.replies.append(Raw(401, "{}"))
    generator = LettaGenerator(bare_memory, client, "agent-1")
    with pytest.raises(pytest.importorskip("letta_client").AuthenticationError):
        generator.generate_sync(REQUEST)
    assert generator.shutdown(60) == 1

    assert bare_memory.service.capture.retry(bare_memory.caller) == 1
    assert bare_memory.service.capture.work(bare_memory.caller) == 0
    assert LettaGenerator(bare_memory, client, "agent-1").shutdown() == 0
    assert len(server.requests) == 2
