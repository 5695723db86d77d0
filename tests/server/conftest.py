"""A real server on loopback, in a thread of the test's process."""

import threading

import httpx2
import pytest

from memlake.server.local import LocalServer


@pytest.fixture
def serve():
    """Serves a memory as `memlake ui` does."""
    running = []

    def start(memory):
        server = LocalServer(memory)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture
def server(serve, bare_memory):
    return serve(bare_memory)


@pytest.fixture
def api(server):
    headers = {"Authorization": f"Bearer {server.token}"}
    with httpx2.Client(base_url=f"{server.url}/api/v1", headers=headers, trust_env=False) as client:
        yield client
