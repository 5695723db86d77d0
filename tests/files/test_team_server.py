"""The files of a team server's member behave as local ones do."""

import pytest

from memlake import Memory, MemoryBackendTool, StoreMemoryBackend, run_conformance
from tests.support.team import TeamServer

NOTE = "/memories/a b&c#d.md"


def test_the_tool_conforms_reports_redactions_and_restores(database, cli, monkeypatch):
    token = cli("token", "create", "--user", "ana", "--project", "shop").stdout.strip()
    monkeypatch.setenv("MEMLAKE_TOKEN", token)
    with TeamServer(database) as server, Memory(server.url) as memory:
        backend = StoreMemoryBackend(memory)
        tool = MemoryBackendTool(backend)
        assert run_conformance(tool, profile="anthropic").all_pass

        key = "ghp_" + "a1B2c3" * 6
        assert "Removed before saving" in tool.call({"command": "create", "path": NOTE, "file_text": key})
        with pytest.raises(ValueError, match="surrogate"):
            backend.insert(NOTE, 0, "\ud800")

        backend.backup_memory("b.zip")
        backend.clear_all_memory()
        with pytest.raises(FileNotFoundError):
            backend.view(NOTE)
        backend.restore_memory("b.zip")
        assert backend.view(NOTE) == "   1: [REDACTED]"
