"""The six-tool MCP server over each transport, judged by the suite's MCP target."""

import asyncio
import json
import os
import shlex
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from mcp import Client
from mcp.server import MCPServer

from memlake import FilesystemMemory, FileSystemMemoryBackend, MemoryBackendTool, StoreMemoryBackend
from memlake.conformance import mcp_target as target_module
from memlake.conformance import run_conformance
from memlake.conformance.command import main
from memlake.conformance.mcp_target import mcp_target
from memlake.mcp.files import build_server

NOTE = "/memories/note.md"


@contextmanager
def listening(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", *arguments, "--port", str(port)]) as server:
        try:
            while not answers(port):
                assert server.poll() is None
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_stdio_serves_the_store(bare_memory):
    command = [sys.executable, "-m", "memlake", "mcp", "--files"]
    with mcp_target((subprocess.list2cmdline if os.name == "nt" else shlex.join)(command)) as target:
        assert run_conformance(target).all_pass
        target.create(NOTE, "咖啡")
    assert StoreMemoryBackend(bare_memory).view(NOTE) == "   1: 咖啡"


def test_streamable_http_serves_memory_root_to_loopback_pages_only(home, monkeypatch):
    monkeypatch.setenv("MEMORY_ROOT", "~/notes")
    with listening("memlake", "mcp", "--files", "--transport", "streamable-http") as url:
        assert main(["--mcp", f"{url}/mcp"]) == 0
        headers = {"Origin": "https://example.com", "Content-Type": "application/json"}
        with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
            urllib.request.urlopen(urllib.request.Request(f"{url}/mcp", b"{}", headers))
        refusal.value.close()
    assert (home / "notes").is_dir()


def test_sse_from_the_originals_entry_point(home):
    with listening("memlake.server", "--transport", "sse") as url, mcp_target(f"{url}/sse") as target:
        assert run_conformance(target).all_pass
        target.create(NOTE, "kept")
    assert (home / ".memory-api" / "note.md").read_bytes() == b"kept"


@pytest.fixture
def in_process(monkeypatch):
    """Lets `--mcp` reach a server object in this process."""
    return lambda server: monkeypatch.setattr(target_module, "_server", lambda address: server)


def test_the_server_passes_the_extended_level(tmp_path, in_process):
    in_process(build_server(FilesystemMemory(tmp_path)))
    assert main(["--mcp", "server", "--level", "extended"]) == 0


def test_a_server_with_one_memory_tool_can_be_tested(tmp_path, in_process, capsys):
    server, tool = (
        MCPServer("one tool", log_level="CRITICAL"),
        MemoryBackendTool(FileSystemMemoryBackend(tmp_path)),
    )
    in_process(server)
    assert main(["--mcp", "server"]) == 2
    assert "no tool called view" in capsys.readouterr().err

    @server.tool(structured_output=False)
    def memory(
        command: str,
        path: str = "",
        file_text: str = "",
        old_str: str = "",
        new_str: str = "",
        insert_line: int = 0,
        insert_text: str = "",
        old_path: str = "",
        new_path: str = "",
    ) -> str:
        return tool.call(dict(locals()))

    assert main(["--mcp", "server", "--profile", "anthropic"]) == 0


def test_the_tools_take_what_a_model_is_used_to_sending(tmp_path):
    calls = [
        ("create", {"path": NOTE, "file_text": '["a"]\nb!'}),
        ("str_replace", {"path": NOTE, "old_str": "!"}),
        ("insert", {"path": NOTE, "insert_line": 9, "text": "null"}),
        ("view", {"path": NOTE, "view_range": [1, -1]}),
        ("view", {"path": "/memories/absent"}),
    ]

    async def send():
        async with Client(build_server(FilesystemMemory(tmp_path))) as client:
            return [await client.call_tool(*call) for call in calls]

    created, _, _, viewed, refused = asyncio.run(send())
    assert json.loads(created.content[0].text) == {"ok": True, "path": NOTE, "bytes": 8}
    assert viewed.content[0].text == '["a"]\nb\nnull'
    assert refused.is_error
    assert "/memories/absent does not exist" in refused.content[0].text


def test_a_port_that_is_taken_is_an_ordinary_failure(spawn_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            "Cannot listen"
            in spawn_cli("mcp", "--files", "--transport", "sse", "--port", port, code=1).stderr
        )
