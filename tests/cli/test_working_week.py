"""The week that a user of claude-mem describes, with their config file, through the commands alone."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.sqlite

CONFIG = {
    "version": "0.1",
    "memory": {"storage": {"local": {"database_path": "~/.claude-mem/memory.db"}}},
    "claudeCode": {"enabled": True, "autoExtract": True, "memoryLimit": 20},
    "factExtraction": {"enabled": True, "threshold": 0.8},
    "blockManager": {"enabled": True, "allowlist": ["code", "architecture", "preferences"]},
}
UV = "用户偏好使用 uv 管理 Python 依赖"
PLAN = "用户模块拆分方案：独立路由 + 独立测试目录，尽量不动 session 机制"


def test_a_working_week(cli, home, monkeypatch):
    def texts(*arguments):
        return [record["text"] for record in json.loads(cli(*arguments, "--json").stdout)]

    monkeypatch.delenv("MEMLAKE_DB")
    Path("claude-mem.json").write_text(json.dumps(CONFIG))
    cli("init")
    assert (home / ".claude-mem" / "memory.db").exists()
    assert texts("list") == []

    for text in (UV, PLAN, "项目使用 FastAPI", "开发服务器监听 8080 端口"):
        cli("add", text)
    for question in ("Python 依赖怎么管", "How do we manage Python dependencies?"):
        assert texts("search", question, "--threshold", "0.7") == [UV]
    assert texts("search", "按我们之前商量的拆分方案，把用户模块拆出去")[0] == PLAN
    assert texts("search", "红烧肉怎么做") == []

    cli("add", "开发服务器改为监听 9090 端口")
    assert [text for text in texts("search", "开发服务器端口") if "端口" in text] == [
        "开发服务器改为监听 9090 端口"
    ]

    noise = [cli("add", text, "--kind", "event").stdout.strip() for text in ("用了 ls 命令", "改了 a.py")]
    cli("delete", *noise, "--yes")
    kept = texts("list", "--limit", "50")
    assert len(kept) == 4

    cli("maintain")
    cli("export", "--output", home / "week.md")
    assert UV in (home / "week.md").read_text(encoding="utf-8")
    backup = cli("backup").stdout.strip()
    cli("reset", "--yes")
    assert texts("list") == []
    cli("restore", backup, "--yes")
    assert texts("list") == kept
    cli("doctor")
