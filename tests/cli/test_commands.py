import json
from unittest.mock import Mock

import pytest

from memlake import Turn
from memlake.cli.app import SECTIONS
from memlake.cli.output import print_table
from memlake.config import save_settings

COMMANDS = [name for section in SECTIONS.values() for name in section]


@pytest.fixture
def cli(cli):
    save_settings({"embedding.enabled": False})
    return cli


def data(result):
    return json.loads(result.stdout)


def test_claude_mems_commands_work_as_written(spawn_cli):
    id = spawn_cli("add", "用户偏好使用 uv 管理 Python 依赖").stdout.strip()
    spawn_cli("add", "项目使用 FastAPI")
    assert id in spawn_cli("search", "Python 依赖怎么管").stdout
    assert "项目使用 FastAPI" in spawn_cli("list", "--limit", "50").stdout
    spawn_cli("delete", id, input="y\n")
    assert "1 active memory" in spawn_cli("stats").stdout
    spawn_cli("reset", input="y\n")
    assert data(spawn_cli("list", "--json")) == []


def test_json_shapes(cli):
    added = data(cli("add", "We use uv", "--json", "--metadata", "python=3.10", "--metadata", '{"n": 1}'))
    assert added["metadata"] == {"python": "3.10", "n": 1}
    [listed], [found] = data(cli("list", "--json")), data(cli("search", "uv", "--json"))
    for record in (added, listed, found, data(cli("show", added["id"], "--json"))):
        assert [record[key] for key in ("id", "text", "kind", "status", "at")] == [
            added["id"],
            "We use uv",
            "fact",
            "active",
            added["at"],
        ]
    assert 0 < found["score"] <= 1
    assert data(cli("search", "zebra", "--json")) == []


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_destructive_commands_ask_first(cli, answer):
    id = cli("add", "We use uv").stdout.strip()
    cli("delete", id, input=answer, code=1)
    cli("reset", input=answer, code=1)
    assert len(data(cli("list", "--json"))) == 1


def test_undo_reverses_a_whole_reset(cli):
    for text in ("We use uv", "每周四发布"):
        cli("add", text)
    before = [record["id"] for record in data(cli("list", "--json"))]
    cli("reset", "--yes")
    assert "reset: 2 memories" in cli("history").stdout
    cli("undo")
    assert [record["id"] for record in data(cli("list", "--json"))] == before


def test_edit_pin_link_and_history(cli):
    choice, reason = (
        cli("add", text).stdout.strip() for text in ("We chose Postgres", "Many writers at once")
    )
    cli("edit", choice, "We chose PostgreSQL", "--category", "architecture")
    cli("pin", choice)
    cli("link", choice, "because", reason)
    shown = cli("show", choice).stdout
    assert all(part in shown for part in ("PostgreSQL", "architecture", "pinned", "Many writers at once"))
    assert "We chose Postgres\n" in cli("history", choice).stdout
    cli("link", choice, "because", reason, "--remove")
    assert data(cli("show", choice, "--json"))["links"] == []


def test_list_says_how_to_get_the_next_page(cli):
    for n in range(3):
        cli("add", f"Entry {n}", "--kind", "event")
    assert "--offset 2" in cli("list", "--limit", "2").stderr


def test_store_flags_go_before_or_after_the_command(cli):
    cli("--user", "ana", "add", "Hers", "--project", "blog")
    assert len(data(cli("--project", "blog", "list", "--user", "ana", "--json"))) == 1
    assert data(cli("list", "--json")) == []


def test_text_from_stdin_may_be_utf_16(cli):
    assert data(cli("add", "-", "--json", input="每周四发布\r\n".encode("utf-16")))["text"] == "每周四发布"


def test_stored_text_sends_no_codes_to_the_terminal(cli):
    id = cli("add", "colour \x1b]0;title\x07 \x9b31m [red]", "--category", "\x1b[2J").stdout.strip()
    for arguments in (
        ["list"],
        ["show", id],
        ["history", id],
        ["search", "colour"],
        ["stats"],
        ["list", "--json"],
    ):
        assert not set(cli(*arguments).output) & {"\x1b", "\x07", "\x9b"}


def test_a_legacy_encoding_round_trips(cli, spawn_cli):
    text, env = "Đà Nẵng 咖啡 🎉", {"PYTHONIOENCODING": "cp1252"}
    spawn_cli("add", "-", input=text, env=env)
    assert text in spawn_cli("list", env=env).stdout


def test_exit_codes_and_streams(cli):
    failed = cli("show", "nothing", code=1)
    assert (failed.stdout, len(failed.stderr.splitlines())) == ("", 1)
    cli("add", "x", "--kind", "rumour", code=2)
    cli("add", "x", "--global", "--shared", code=2)
    assert cli("--version").stdout.startswith("memlake 0.")


def test_every_command_has_help_and_completes(cli, spawn_cli):
    for name in COMMANDS:
        assert f"usage: memlake {name}" in cli(name, "--help").stdout.lower()
    env = {"_MEMLAKE_COMPLETE": "bash_complete", "COMP_WORDS": "memlake sea", "COMP_CWORD": "1"}
    assert spawn_cli(env=env).stdout == "plain,search\n"


@pytest.mark.parametrize(
    "arguments", [["list"], ["search", "uv"], ["stats"], ["export"], ["backup"], ["undo"]]
)
def test_a_mistyped_store_is_an_error_and_is_not_made(cli, home, arguments):
    assert "There is no store at" in cli(*arguments, "--db", home / "typo.db", code=1).stderr
    assert not list(home.glob("typo*"))
    cli("--db", home / "new.db", "add", "We use uv")
    cli("--db", home / "new.db", *arguments)


def test_a_mistyped_command_gets_a_suggestion(cli):
    assert "Did you mean 'search'?" in cli("serach", "uv", code=2).stderr


@pytest.mark.parametrize(("typed", "meant"), [("recall", "search"), ("remove", "delete")])
def test_another_word_for_a_command_gets_the_right_suggestion(cli, typed, meant):
    assert f"Did you mean {meant!r}?" in cli(typed, code=2).stderr


def test_capture_does_not_bury_your_own_operations(cli, bare_memory):
    cli("add", "We use uv")
    bare_memory.service.capture.submit(bare_memory.caller, "monday", [Turn("user", "Fix the cart")])
    assert [each["name"] for each in data(cli("history", "--json"))] == ["add"]
    assert [each["name"] for each in data(cli("history", "--all", "--json"))] == ["capture", "add"]


def test_a_mistyped_project_names_those_that_have_memories(cli):
    cli("add", "We use uv", "--project", "billing")
    assert "Warning" not in cli("list", "--project", "billing").stderr
    assert "Warning" not in cli("list", "--project", ".").stderr
    result = cli("list", "--json", "--project", "biling")
    assert data(result) == []
    assert "'biling' has memories yet. These do: billing" in result.stderr
    assert "These do: billing" in cli("add", "We use pip", "--project", "biling").stderr


@pytest.mark.parametrize("text", ["--force is never used", "- a bullet", "--no-verify"])
def test_text_that_looks_like_an_option_is_told_how_to_pass(cli, text):
    assert "after `--`" in cli("add", text, code=2).stderr
    assert data(cli("add", "--json", "--", text))["text"] == text


def test_a_mistyped_option_still_gets_a_suggestion(cli):
    assert "--limit" in cli("search", "uv", "--limt", "3", code=2).stderr


def test_uninstall_does_not_take_another_project_for_this_one(cli):
    assert "takes no --project" in cli("--project", "billing", "uninstall", code=2).stderr


@pytest.mark.parametrize("width", [30, 45, 60, 100])
def test_a_terminal_of_any_width_shows_whole_ids_and_the_text(width, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_table(
        ("ID", "WHEN", "KIND", "TEXT"), [("k3x9a2mqp7", "2026-03-01", "fact, global, pinned", "咖啡")]
    )
    printed = capsys.readouterr().out
    assert "k3x9a2mqp7" in printed
    assert "咖啡" in printed


def test_an_editor_that_does_not_save_changes_nothing(cli, monkeypatch):
    id = cli("add", "We use uv").stdout.strip()
    monkeypatch.setattr("memlake.cli.records.sys", Mock(**{"stdin.isatty.return_value": True}))
    monkeypatch.setattr("click.edit", lambda text: None)
    assert "did not save" in cli("edit", id, code=1).stderr
    assert len(data(cli("history", id, "--json"))) == 1
