import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from memlake.embedding import DEFAULT_MODEL, open_embedder
from tests.conftest import MODEL_CACHE

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def shared_cache():
    return MODEL_CACHE


@pytest.fixture(scope="session")
def granite(shared_cache):
    embedder = open_embedder(
        model=DEFAULT_MODEL, endpoint=None, api_key=None, cache=shared_cache, download=True
    )
    embedder.prepare()
    return embedder


@pytest.fixture(scope="session")
def references():
    """For a model: texts, and their tokens and vectors according to sentence-transformers."""

    def read(model):
        rows = json.loads((HERE / "references.json").read_bytes())[model]
        tokens = [[int(token) for token in row["tokens"].split()] for row in rows]
        vectors = np.array([np.frombuffer(base64.b64decode(row["float16"]), "<f2") for row in rows], "f4")
        return [row["text"] for row in rows], tokens, vectors

    return read


@pytest.fixture
def serve():
    """Start a loopback server that calls `answer(request, body)` for a status, headers and content."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                status, headers, content = answer(
                    self, self.rfile.read(int(self.headers["content-length"] or 0))
                )
                self.send_response(status)
                for name, value in {"content-length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

            do_GET = do_HEAD = do_POST = respond

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
