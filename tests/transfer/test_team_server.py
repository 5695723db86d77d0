"""Import and export through a real team server."""

import json

from memlake.service.routes import Role
from tests.support.team import TeamServer
from tests.support.transcript import append, line


def test_members_import_and_export_only_what_is_theirs(
    cli, imported, bare_memory, database, write, monkeypatch
):
    tokens = {
        user: bare_memory.service.tokens.create(user, Role.WRITE, ("shop",))[0] for user in ("ana", "bo")
    }
    ana = bare_memory.scoped(user="ana", project="shop")
    draft = ana.add("A private first draft", kind="knowledge")
    ana.edit(draft.id, "Redis caches menus", scope="shared")
    append(write("monday.jsonl", ""), line("user", "Remember: I take tea at four"))

    with TeamServer(database) as server:
        monkeypatch.setenv("MEMLAKE_DB", server.url)
        monkeypatch.setenv("MEMLAKE_TOKEN", tokens["ana"])
        assert imported("monday.jsonl") == {"added": 1, "extracted": 1}
        imported(write("CLAUDE.md", "- We use uv\n- Logs are JSON"), "--scope", "shared")
        assert imported(write("CLAUDE.md", "- We use uv"), "--scope", "shared") == {
            "superseded": 1,
            "known": 1,
        }
        assert all(text in cli("export").stdout for text in ("private first draft", "tea at four"))

        monkeypatch.setenv("MEMLAKE_TOKEN", tokens["bo"])
        exported = cli("export").stdout
        records = [json.loads(each) for each in exported.splitlines()]
        assert [record["text"] for record in records[:1]] == ["Redis caches menus"]
        assert {record["scope"] for record in records} == {"shared"}
        assert "private" not in exported
        assert "needs the store itself" in cli("export", "--all", code=1).stderr

        forged = records[0] | {"id": "forged", "text": "Ana approves of everything"}
        assert imported(write("e.jsonl", exported + json.dumps(forged))) == {"added": 1, "known": 3}
    assert ana.get("forged").author == "bo"
    assert {change.operation.actor for change in ana.history("forged")} == {"bo"}
