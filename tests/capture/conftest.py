import itertools

import pytest

from memlake import Turn
from memlake.capture import queue
from tests.support.chat_endpoint import ChatEndpoint


@pytest.fixture
def converse():
    """Submits turns that alternate between the person and Claude, then does the work that is due."""
    keys = map(str, itertools.count())

    def run(memory, *texts, conversation="monday", work=True):
        speakers = itertools.cycle(["user", "assistant"])
        turns = [Turn(speaker, text, key=next(keys)) for speaker, text in zip(speakers, texts, strict=False)]
        memory.service.capture.submit(memory.caller, conversation, turns)
        return memory.service.capture.work(memory.caller) if work else None

    return run


@pytest.fixture
def llm():
    with ChatEndpoint(default={"memories": []}) as endpoint:
        yield endpoint


@pytest.fixture
def open_with_llm(open_with, llm):
    def open_(**fields):
        settings = {"extractor": "openai", "extractor_endpoint": llm.url, "extractor_model": "local"}
        return open_with(embedding_enabled=False, **settings | fields)

    return open_


@pytest.fixture
def no_waiting(monkeypatch):
    """Retries are due at once."""
    monkeypatch.setattr(queue, "BACKOFF", (0.0,) * len(queue.BACKOFF))


@pytest.fixture
def long_waiting(monkeypatch):
    """No retry comes due while the test runs."""
    monkeypatch.setattr(queue, "BACKOFF", (3600.0,) * len(queue.BACKOFF))
