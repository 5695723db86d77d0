"""The suite's command line, its formats and its exit codes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import memlake
from memlake.conformance.command import main

NOISY_TARGET = """
from memlake import FileSystemMemoryBackend
def make_server():
    print("starting up")
    return FileSystemMemoryBackend()
"""


class AsyncTarget:
    async def view(self, path):
        return ""


@pytest.fixture
def numbered_target(tmp_path, monkeypatch):
    """A module in the working folder whose target fails four of the ten."""
    (tmp_path / "noisy_target.py").write_text(NOISY_TARGET, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return ["--target", "noisy_target:make_server"]


def test_the_reference_is_tested_without_touching_the_root(tmp_path, capsys):
    root = tmp_path / "root"
    (root / "test").mkdir(parents=True)
    (root / "test" / "note.md").write_bytes(b"mine")
    assert main(["--root", str(root), "--force", "--name", "mine"]) == 0
    assert "10/10 ops pass (100%)" in capsys.readouterr().out
    assert sorted(root.rglob("*")) == [root / "test", root / "test" / "note.md"]


def test_json_is_all_that_goes_to_stdout(numbered_target, capsys):
    assert main([*numbered_target, "--format", "json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["passed"], report["failed"], report["results"][2]["name"]) == (6, 4, "op:insert")
    assert main([*numbered_target, "--profile", "anthropic"]) == 0


def test_a_name_stays_text_in_junit_and_markdown(numbered_target, capsys):
    main([*numbered_target, "--format", "junit", "--name", '<咖啡> & "\x1b'])
    suite = ElementTree.fromstring(capsys.readouterr().out)
    assert (suite.get("name"), suite.get("tests"), len(suite.findall("*/failure"))) == ('<咖啡> & "', "10", 4)
    main([*numbered_target, "--format", "markdown", "--name", "a|b\n<c>"])
    assert capsys.readouterr().out.startswith(r"| a\|b \<c> | basic | raw | 6/10 | `op:insert`, ")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--target", "no_colon"],
        ["--target", "no_such_module:make"],
        ["--target", "json:no_such_factory"],
        ["--target", "json:loads"],
        ["--target", "sys:exit"],
        ["--target", "builtins:dict"],
        ["--target", f"{__name__}:AsyncTarget"],
        ["--root", __file__],
        ["--mcp", "no-such-program-anywhere"],
        ["--mcp", ""],
    ],
)
def test_a_target_that_cannot_be_had_is_a_usage_error(arguments, capsys):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)


def test_the_standard_library_is_enough():
    """-S hides every installed package, as an install with --no-deps would lack them."""
    source = str(Path(memlake.__file__).parent.parent)
    environment = os.environ | {"PYTHONPATH": source, "PYTHONIOENCODING": "ascii"}

    def python(*arguments):
        return subprocess.run([sys.executable, "-S", *arguments], env=environment, capture_output=True)

    assert python("-c", "import click").returncode == 1
    assert python("-c", "from memlake import FilesystemMemory, FileSystemMemoryBackend").returncode == 0
    run = python("-m", "memlake.conformance", "--level", "extended", "--name", "咖啡")
    assert (run.returncode, run.stderr) == (0, b"")
